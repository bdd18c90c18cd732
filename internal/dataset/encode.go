package dataset

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
)

// The stored form. Data written by any release must stay readable: add a version, never change one.
//
//	magic, version (1 byte)
//	storedHeader as JSON, after its length
//	the length of each sentence, then their text
//	each pair's A, B and label + 1
//	for each extra column, the length of each value, then their text
//	CRC-32C of all the above (4 bytes, little-endian)
//
// Lengths, indexes and labels are unsigned varints.
const (
	storedMagic   = "parascope dataset\n"
	storedVersion = 1
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("the stored dataset is damaged; restore it from a backup or upload the file again")
)

type storedHeader struct {
	Sentences int      `json:"sentences"`
	Pairs     int      `json:"pairs"`
	Parts     []Part   `json:"parts"`
	Extra     []string `json:"extra"`
	Skipped   []Skip   `json:"skipped"`
	Warnings  []string `json:"warnings"`
	Layout    Layout   `json:"layout"`
}

// Encode writes the dataset in the form that Decode reads.
func (d *Dataset) Encode(w io.Writer) error {
	header := storedHeader{
		Sentences: len(d.Sentences), Pairs: len(d.Pairs),
		Parts: d.Parts, Skipped: d.Skipped, Warnings: d.Warnings, Layout: d.Layout,
	}
	for _, column := range d.Extra {
		if len(column.ends) != len(d.Pairs) {
			return fmt.Errorf("column %q has %d values for %d pairs", column.Name, len(column.ends), len(d.Pairs))
		}
		header.Extra = append(header.Extra, column.Name)
	}
	headerJSON, err := json.Marshal(header)
	if err != nil {
		return err
	}

	sum := crc32.New(castagnoli)
	out := bufio.NewWriterSize(io.MultiWriter(w, sum), 256<<10) // keeps the first error for Flush
	number := func(n int) { _, _ = out.Write(binary.AppendUvarint(out.AvailableBuffer(), uint64(n))) }
	_, _ = out.WriteString(storedMagic)
	number(storedVersion)
	number(len(headerJSON))
	_, _ = out.Write(headerJSON)
	for _, sentence := range d.Sentences {
		number(len(sentence))
	}
	for _, sentence := range d.Sentences {
		_, _ = out.WriteString(sentence)
	}
	for _, pair := range d.Pairs {
		number(int(pair.A))
		number(int(pair.B))
		number(int(pair.Label) + 1)
	}
	for _, column := range d.Extra {
		for pair := range d.Pairs {
			number(len(column.bytes(pair)))
		}
		_, _ = out.Write(column.text)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, sum.Sum32())
}

// Decode reads a dataset that Encode wrote, in this release or an earlier one.
func Decode(r io.Reader) (*Dataset, error) {
	data, err := readAll(r)
	if err != nil {
		return nil, fmt.Errorf("reading the stored dataset: %w", err)
	}
	body, found := bytes.CutPrefix(data, []byte(storedMagic))
	if !found || len(body) <= crc32.Size {
		return nil, errDamaged
	}
	if body[0] > storedVersion {
		return nil, fmt.Errorf("the dataset was stored by a newer release, in format %d; upgrade this program", body[0])
	}
	end := len(data) - crc32.Size
	if crc32.Checksum(data[:end], castagnoli) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, errDamaged
	}
	in := decoder{rest: body[1 : len(body)-crc32.Size]}
	d := in.dataset()
	if in.failed || len(in.rest) > 0 {
		return nil, errDamaged
	}
	return d, nil
}

// readAll sizes its buffer once where it can, since growing it is a large part of the time that a big file takes.
func readAll(r io.Reader) ([]byte, error) {
	var all bytes.Buffer
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			all.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	_, err := all.ReadFrom(r)
	return all.Bytes(), err
}

// decoder reads the stored form. After a failure its methods return harmless values.
type decoder struct {
	rest   []byte
	failed bool
}

func (in *decoder) dataset() *Dataset {
	var header storedHeader
	if json.Unmarshal(in.take(in.number(len(in.rest))), &header) != nil ||
		min(header.Sentences, header.Pairs) < 0 || max(header.Sentences, header.Pairs) > len(in.rest) {
		in.failed = true
		return nil
	}
	d := &Dataset{Parts: header.Parts, Skipped: header.Skipped, Warnings: header.Warnings, Layout: header.Layout}

	sentences := in.column("", header.Sentences)
	text, start := string(sentences.text), 0
	d.Sentences = make([]string, len(sentences.ends))
	for i, end := range sentences.ends {
		d.Sentences[i], start = text[start:end], end
	}

	d.Pairs = make([]Pair, header.Pairs)
	last := header.Sentences - 1
	for i := range d.Pairs {
		d.Pairs[i] = Pair{A: int32(in.number(last)), B: int32(in.number(last)), Label: Label(in.number(2) - 1)}
	}
	for _, name := range header.Extra {
		column := in.column(name, header.Pairs)
		column.text = bytes.Clone(column.text) // lets go of the whole input
		d.Extra = append(d.Extra, column)
	}
	return d
}

func (in *decoder) column(name string, values int) Column {
	if in.failed {
		return Column{}
	}
	ends, size := make([]int, values), 0
	for i := range ends {
		size += in.number(len(in.rest) - size)
		ends[i] = size
	}
	text := in.take(size)
	if in.failed {
		return Column{}
	}
	return Column{Name: name, text: text, ends: ends}
}

// number reads a number that may be no greater than limit.
func (in *decoder) number(limit int) int {
	value, size := binary.Uvarint(in.rest)
	if size <= 0 || limit < 0 || value > uint64(limit) {
		in.failed = true
		return 0
	}
	in.rest = in.rest[size:]
	return int(value)
}

func (in *decoder) take(size int) []byte {
	if size > len(in.rest) {
		in.failed = true
		return nil
	}
	taken := in.rest[:size]
	in.rest = in.rest[size:]
	return taken
}
