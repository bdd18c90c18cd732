package client

import (
	"bytes"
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
	err = c.upload(ctx, "/models", fields, files, progress, &version)
	return version, err
}

// AddDataset does the same for POST /api/v1/datasets.
func (c *Client) AddDataset(
	ctx context.Context, fields url.Values, files []File, progress func(sent, total int64),
) (dataset runs.Dataset, err error) {
	err = c.upload(ctx, "/datasets", fields, files, progress, &dataset)
	return dataset, err
}

func (c *Client) upload(
	ctx context.Context, path string, fields url.Values, files []File, progress func(sent, total int64), answer any,
) error {
	body, err := newForm(fields, files)
	if err != nil {
		return err
	}
	reader, writer := io.Pipe()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.server+apiRoot+path, reader)
	if err != nil {
		return err
	}
	// With the length and a wait for the go-ahead, a server can refuse a large upload before it starts.
	request.ContentLength = body.length
	request.Header.Set("Expect", "100-continue")
	request.Header.Set("Content-Type", body.contentType)

	written := make(chan error, 1)
	go func() {
		err := body.write(&meter{to: writer, total: body.length, progress: progress})
		writer.CloseWithError(err)
		written <- err
	}()
	err = c.send(request, answer)
	reader.Close()
	if unread := <-written; unread != nil && !errors.Is(unread, io.ErrClosedPipe) {
		return unread
	}
	return err
}

// form is a multipart body whose length is known before its files are read.
type form struct {
	contentType string
	length      int64
	files       []formFile
	ending      string
}

type formFile struct {
	before string // all of the body since the previous file's content
	path   string
	size   int64
}

func newForm(fields url.Values, files []File) (*form, error) {
	var framing bytes.Buffer // which takes every write
	parts := multipart.NewWriter(&framing)
	for name, values := range fields {
		for _, value := range values {
			_ = parts.WriteField(name, value)
		}
	}
	f := &form{contentType: parts.FormDataContentType()}
	for _, file := range files {
		info, err := os.Stat(file.Path)
		if err != nil {
			return nil, err
		}
		_, _ = parts.CreateFormFile("file", file.Name)
		f.files = append(f.files, formFile{framing.String(), file.Path, info.Size()})
		f.length += int64(framing.Len()) + info.Size()
		framing.Reset()
	}
	_ = parts.Close()
	f.ending, f.length = framing.String(), f.length+int64(framing.Len())
	return f, nil
}

func (f *form) write(w io.Writer) error {
	for _, file := range f.files {
		if _, err := io.WriteString(w, file.before); err != nil {
			return err
		}
		if err := copyFile(w, file.path, file.size); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, f.ending)
	return err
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
		return fmt.Errorf("%s changed while it was being sent: send it again once it is fully written", path)
	}
	return nil
}

// meter counts the bytes that pass through it.
type meter struct {
	to           io.Writer
	count, total int64
	progress     func(count, total int64)
}

func (m *meter) Write(data []byte) (int, error) {
	n, err := m.to.Write(data)
	m.count += int64(n)
	m.progress(m.count, m.total)
	return n, err
}
