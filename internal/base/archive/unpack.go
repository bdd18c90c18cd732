// Package archive tells a file's type, and unpacks zip, tar and tar.gz files without trusting them.
// It does not use mholt/archives, which decompresses a zip's links, even from xz, before a caller can refuse them.
package archive

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
)

// Unpack writes an archive's files into dir, which it creates if need be. It makes only plain files and
// folders, overwrites nothing, and leaves out what is Ignored. After a failure, dir holds what it held before.
// Errors do not name the archive, as its path on disk may not be the name that the user knows.
func Unpack(ctx context.Context, path, dir string, limits Limits) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	format, err := detect(file, info.Size())
	switch {
	case err != nil:
		return err
	case format == formatCheckpoint:
		return errors.New("the file is a PyTorch checkpoint and not an archive: give the model's folder, " +
			"with its weights as safetensors")
	case format == formatNone:
		return errors.New("the file is not a zip, tar or tar.gz archive: pack the model's folder as one of those")
	}

	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	out := &output{root: root, budget: newBudget(limits, info.Size()), files: map[string]int64{}}
	if format == formatZip {
		err = unpackZip(ctx, file, info.Size(), out)
	} else {
		err = unpackTar(ctx, file, format == formatTarGzip, out)
	}
	if err == nil && len(out.files) == 0 {
		err = errors.New("the archive holds no files: pack the model's folder with its contents")
	}
	if err != nil {
		out.undo()
		return cmp.Or(ctx.Err(), explainDamage(err))
	}
	return nil
}

func explainDamage(err error) error {
	const step = "download or pack it again"
	// A zip file's index is at its end, so a missing index is what truncation looks like.
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, zip.ErrFormat) {
		return fmt.Errorf("the archive is truncated or damaged (%w): %s", err, step)
	}
	_, badDeflate := errors.AsType[flate.CorruptInputError](err)
	if badDeflate || slices.ContainsFunc([]error{
		zip.ErrChecksum, gzip.ErrChecksum, gzip.ErrHeader, tar.ErrHeader, tar.ErrFieldTooLong,
	}, func(damage error) bool { return errors.Is(err, damage) }) {
		return fmt.Errorf("the archive is damaged (%w): %s", err, step)
	}
	return err
}

// notPlainFile refuses a link instead of skipping it, because a model that lacks one of its files
// may still load, wrongly.
func notPlainFile(name string, mode fs.FileMode) error {
	if mode&fs.ModeSymlink != 0 {
		return fmt.Errorf("%q in the archive is a link, as the files in a Hugging Face cache are: "+
			"pack the files themselves, with `tar -h`, or `zip` without -y", name)
	}
	return fmt.Errorf("%q in the archive is a device, pipe or other special file: pack the model's folder without it",
		name)
}

// output is the folder being filled.
type output struct {
	root    *os.Root
	budget  budget
	files   map[string]int64 // sizes of the files written
	created []string         // files and folders, in order
}

func (o *output) write(ctx context.Context, name string, size int64, content io.Reader) error {
	if err := o.budget.addFile(size); err != nil {
		return err
	}
	if err := o.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	file, err := o.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nameTaken(name)
	}
	if err != nil {
		return err
	}
	o.created, o.files[name] = append(o.created, name), size
	_, err = io.Copy(file, contextReader{ctx, content})
	if err := cmp.Or(err, file.Close()); err != nil {
		return fmt.Errorf("unpacking %q: %w", name, err)
	}
	return nil
}

func (o *output) makeFolder(name string) error {
	if info, err := o.root.Lstat(name); err == nil {
		if !info.IsDir() {
			return nameTaken(name)
		}
		return nil
	}
	if name != "." {
		if err := o.makeFolder(path.Dir(name)); err != nil {
			return err
		}
	}
	if err := o.budget.addFile(0); err != nil {
		return err
	}
	if err := o.root.Mkdir(name, 0o755); err != nil {
		return err
	}
	o.created = append(o.created, name)
	return nil
}

func nameTaken(name string) error {
	return fmt.Errorf("the name %q occurs twice: pack the model's folder afresh, and send each file once", name)
}

func (o *output) undo() {
	for _, name := range slices.Backward(o.created) {
		_ = o.root.Remove(name)
	}
}

// Interruptible returns a reader that fails once ctx has ended.
func Interruptible(ctx context.Context, r io.Reader) io.Reader { return contextReader{ctx, r} }

type contextReader struct {
	ctx context.Context
	io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
