package archive

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
)

func unpackTar(ctx context.Context, file io.Reader, gzipped bool, out *output) (err error) {
	if gzipped {
		if file, err = gzip.NewReader(file); err != nil {
			return err
		}
	}
	stream := &tarStream{source: contextReader{ctx, file}, budget: &out.budget}
	entries := tar.NewReader(stream)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return stream.finish()
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if err := unpackTarEntry(ctx, header, entries, out); err != nil {
			return err
		}
	}
}

func unpackTarEntry(ctx context.Context, header *tar.Header, content io.Reader, out *output) error {
	if header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader || Ignored(header.Name) {
		return nil
	}
	name, err := CleanName(header.Name)
	if err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		return out.write(ctx, name, header.Size, content)
	case tar.TypeLink:
		return copyEarlierFile(ctx, name, header.Linkname, out)
	}
	return notPlainFile(name, header.FileInfo().Mode())
}

// copyEarlierFile stands in for a hard link, which is how tar stores a file that it meets twice.
func copyEarlierFile(ctx context.Context, name, target string, out *output) error {
	original, _ := CleanName(target)
	size, ok := out.files[original]
	if !ok {
		return fmt.Errorf("%q in the archive is a link to %.200q, which is not one of its files: "+
			"pack it with `tar --hard-dereference`", name, target)
	}
	if original == name {
		return nil
	}
	content, err := out.root.Open(original)
	if err != nil {
		return err
	}
	defer content.Close()
	return out.write(ctx, name, size, content)
}

// tarStream watches everything that a tar file unpacks to, as ignored entries and headers can be a bomb too.
type tarStream struct {
	source   io.Reader
	budget   *budget
	read     int64
	cutShort bool
}

func (s *tarStream) Read(p []byte) (int, error) {
	n, err := s.source.Read(p)
	s.read += int64(n)
	s.cutShort = s.cutShort || (n == 0 && errors.Is(err, io.EOF))
	if bomb := s.budget.checkRatio(s.read); bomb != nil {
		return 0, bomb
	}
	return n, err
}

// finish catches what archive/tar lets pass: a file cut between two entries, and gzip's closing checksum.
func (s *tarStream) finish() error {
	if s.cutShort {
		return io.ErrUnexpectedEOF
	}
	_, err := io.Copy(io.Discard, s)
	if errors.Is(err, gzip.ErrHeader) {
		return nil // Some tar programs pad the compressed file.
	}
	return err
}
