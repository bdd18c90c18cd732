package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"

	"parascope/internal/runs"
)

// File is a file to upload.
type File struct {
	Path string // on this machine
	Name string // in the upload, with its folders, separated by slashes
}

// AddVersion streams a model's files, if any, after the fields of POST /api/v1/models, and reports the bytes sent.
func (c *Client) AddVersion(
	ctx context.Context, fields url.Values, files []File, progress func(sent, total int64),
) (version runs.Version, err error) {
	body, err := newForm(fields, files)
	if err != nil {
		return version, err
	}
	reader, writer := io.Pipe()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.server+apiRoot+"/models", reader)
	if err != nil {
		return version, err
	}
	// With the length and a wait for the go-ahead, a server can refuse a large upload before it starts.
	request.ContentLength = body.length
	request.Header.Set("Expect", "100-continue")
	request.Header.Set("Content-Type", "multipart/form-data; boundary="+body.boundary)

	written := make(chan error, 1)
	go func() {
		err := body.write(&meter{to: writer, progress: func(sent int64) { progress(sent, body.length) }}, copyFile)
		writer.CloseWithError(err)
		written <- err
	}()
	err = c.send(request, &version)
	reader.Close()
	if unread := <-written; unread != nil && !errors.Is(unread, io.ErrClosedPipe) {
		return version, unread
	}
	return version, err
}

// form is a multipart body whose length is known before its files are read.
type form struct {
	fields   url.Values
	files    []File
	sizes    []int64
	boundary string
	length   int64
}

func newForm(fields url.Values, files []File) (*form, error) {
	f := &form{fields: fields, files: files, boundary: multipart.NewWriter(nil).Boundary()}
	for _, file := range files {
		info, err := os.Stat(file.Path)
		if err != nil {
			return nil, err
		}
		f.sizes = append(f.sizes, info.Size())
		f.length += info.Size()
	}
	framing := meter{to: io.Discard, progress: func(int64) {}}
	err := f.write(&framing, func(io.Writer, string, int64) error { return nil })
	f.length += framing.count
	return f, err
}

func (f *form) write(w io.Writer, content func(to io.Writer, path string, size int64) error) error {
	parts := multipart.NewWriter(w)
	if err := parts.SetBoundary(f.boundary); err != nil {
		return err
	}
	for name, values := range f.fields {
		for _, value := range values {
			if err := parts.WriteField(name, value); err != nil {
				return err
			}
		}
	}
	for i, file := range f.files {
		part, err := parts.CreateFormFile("file", file.Name)
		if err != nil {
			return err
		}
		if err := content(part, file.Path, f.sizes[i]); err != nil {
			return err
		}
	}
	return parts.Close()
}

func copyFile(to io.Writer, path string, size int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.CopyN(to, file, size); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if info, err := file.Stat(); err != nil || info.Size() != size {
		return fmt.Errorf("%s changed while it was being sent: push again once it is fully written", path)
	}
	return nil
}

// meter counts the bytes that pass through it.
type meter struct {
	to       io.Writer
	count    int64
	progress func(count int64)
}

func (m *meter) Write(data []byte) (int, error) {
	n, err := m.to.Write(data)
	m.count += int64(n)
	m.progress(m.count)
	return n, err
}
