// Package uploads reads the forms with files that the pages and the API share. Their fields are named as the flags are.
package uploads

import (
	"errors"
	"io"
	"io/fs"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/gin-gonic/gin"

	"parascope/internal/base/archive"
	"parascope/internal/base/fault"
	"parascope/internal/crowd/studies"
	"parascope/internal/evaluator"
	"parascope/internal/runs"
	"parascope/internal/runs/analysis"
	"parascope/internal/runs/intake"
	"parascope/internal/server/site"
)

// Importer receives uploads, and makes datasets, model versions, runs and studies of them.
type Importer struct {
	Catalog   *runs.Catalog
	Queue     *evaluator.Queue
	Intake    *intake.Intake
	Analyst   *analysis.Analyst
	Studies   *studies.Catalog
	MaxUpload int64 // bytes in one request
}

const (
	maxUploadParts = 10_000
	maxFormField   = 64 << 10
)

// Form is a multipart form whose files were streamed to disk.
type Form struct {
	Fields  url.Values
	scratch string   // the temporary folder that holds everything of this upload
	Files   []string // slash-separated, under dir()
}

func (u *Form) dir() string { return filepath.Join(u.scratch, "files") }

// Path returns where one of the files lies.
func (u *Form) Path(file string) string { return filepath.Join(u.dir(), filepath.FromSlash(file)) }

// Remove deletes the files.
func (u *Form) Remove() { _ = os.RemoveAll(u.scratch) } // the next start clears whatever stays

// Receive reads a form with files. It always returns the fields read so far; the caller removes the upload.
func (im *Importer) Receive(c *gin.Context) (form *Form, err error) {
	form = &Form{Fields: url.Values{}}
	tooLarge := fault.TooLarge.Errorf("the upload is over the limit of %s: start the server with a larger --max-upload",
		humanize.IBytes(uint64(im.MaxUpload)))
	if c.Request.ContentLength > im.MaxUpload {
		return form, tooLarge
	}
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, im.MaxUpload)
	parts, err := c.Request.MultipartReader()
	if err != nil {
		return form, fault.Invalid.Errorf("send the form as multipart/form-data, with the file in a part named file")
	}
	if form.scratch, err = im.Catalog.Store().TempDir(); err != nil {
		return form, err
	}

	err = form.read(parts)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return form, tooLarge
	}
	if _, ours := errors.AsType[*fs.PathError](err); err != nil && !ours && fault.KindOf(err) == fault.Internal {
		return form, fault.Invalid.Errorf("the upload broke off (%w): send it again", err)
	}
	return form, err
}

func (u *Form) read(parts *multipart.Reader) error {
	for range maxUploadParts {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means that the form was cut short
			return nil
		}
		if err != nil {
			return err
		}
		// Part.FileName would drop the folders, which a model needs.
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		switch name, isFile := disposition["filename"]; {
		case !isFile:
			err = u.readField(part)
		case name != "": // a file input left empty sends a part without a name
			err = u.saveFile(name, part)
		}
		if err != nil {
			return err
		}
	}
	return fault.TooLarge.Errorf("the upload has %d or more files: send only the model's own folder", maxUploadParts)
}

func (u *Form) readField(part *multipart.Part) error {
	value, err := io.ReadAll(io.LimitReader(part, maxFormField+1))
	if len(value) > maxFormField {
		return fault.TooLarge.Errorf("the field %q is over %d bytes: send a file as a part with a file name",
			part.FormName(), maxFormField)
	}
	u.Fields.Add(part.FormName(), string(value))
	return err
}

func (u *Form) saveFile(name string, content io.Reader) error {
	if path.IsAbs(name) { // some clients send the whole local path
		name = path.Base(name)
	}
	if archive.Ignored(name) {
		return nil
	}
	name, err := archive.CleanName(name)
	if err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	for _, other := range u.Files {
		if clash(name, other) {
			return fault.Invalid.Errorf("the upload holds %s and %s, which cannot both lie in one folder: "+
				"send the whole folder, or an archive of it", other, name)
		}
	}
	if err := os.MkdirAll(filepath.Dir(u.Path(name)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(u.Path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	u.Files = append(u.Files, name)
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// clash says whether two paths are the same, or one is a folder of the other.
func clash(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return b[:len(a)] == a && (len(a) == len(b) || b[len(a)] == '/')
}

// HubName returns the Hugging Face name that a form gives in place of files.
func (u *Form) HubName() string { return strings.TrimSpace(u.Fields.Get("source")) }

// CheckSource requires files or a name on the hub, and not both.
func (u *Form) CheckSource() error {
	switch {
	case len(u.Files) == 0 && u.HubName() == "":
		return fault.Invalid.Errorf("choose a file to upload, or give a name on Hugging Face")
	case len(u.Files) > 0 && u.HubName() != "":
		return fault.Invalid.Errorf("both a file and a name on Hugging Face were given: keep one")
	}
	return nil
}

// FormPage is a form that takes files.
type FormPage struct {
	site.Feedback
	Fields    url.Values
	MaxUpload int64
}

// FormPage returns the form with what was typed.
func (im *Importer) FormPage(fields url.Values, result site.Feedback) FormPage {
	return FormPage{result, fields, im.MaxUpload}
}
