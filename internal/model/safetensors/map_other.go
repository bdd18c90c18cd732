//go:build !unix

package safetensors

import "os"

func (t *Table) mapFrom(f *os.File) error {
	t.data = make([]byte, t.tensor.Size)
	_, err := f.ReadAt(t.data, t.tensor.Offset)
	return err
}
