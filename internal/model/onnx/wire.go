package onnx

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	windowBytes = 64 << 10 // also the longest name or packed list that is read
	maxDepth    = 100      // as in the protobuf library, which parses the file after us
)

var (
	errNotONNX   = errors.New("it is not an ONNX file")
	errTruncated = errors.New("the file is truncated, or is not an ONNX file")
)

// wireReader walks a protocol buffer through a small window, so that weights are stepped over and never read.
// After the first error it visits nothing more.
type wireReader struct {
	file        io.ReaderAt
	size        int64
	window      []byte
	windowStart int64
	depth       int
	err         error
}

// field is one field of a message: an integer, or a span of the file.
type field struct {
	number     protowire.Number
	isSpan     bool
	value      int64
	start, end int64
}

func (r *wireReader) fail(err error) { r.err = cmp.Or(r.err, err) }

// read returns bytes that are valid until the next call.
func (r *wireReader) read(start, end int64) []byte {
	if end-start > windowBytes {
		r.fail(fmt.Errorf("the name or shape at byte %d is longer than %d bytes", start, windowBytes))
	}
	if r.err != nil || start == end {
		return nil
	}
	if start < r.windowStart || end > r.windowStart+int64(len(r.window)) {
		if r.window == nil {
			r.window = make([]byte, min(windowBytes, r.size))
		}
		r.window, r.windowStart = r.window[:min(windowBytes, r.size-start)], start
		if n, err := r.file.ReadAt(r.window, start); n < len(r.window) {
			r.fail(err)
			return nil
		}
	}
	return r.window[start-r.windowStart : end-r.windowStart]
}

// each calls visit for the integer and length-delimited fields of a message.
func (r *wireReader) each(msg field, visit func(field)) {
	if !msg.isSpan {
		return
	}
	if r.depth++; r.depth > maxDepth {
		r.fail(fmt.Errorf("its graphs nest more than %d levels deep", maxDepth))
	}
	defer func() { r.depth-- }()

	for at := msg.start; at < msg.end && r.err == nil; {
		head := r.read(at, min(at+2*binary.MaxVarintLen64, msg.end))
		number, wireType, tagBytes := protowire.ConsumeTag(head)
		if tagBytes < 0 || wireType == protowire.StartGroupType {
			r.fail(errNotONNX)
			return
		}
		f := field{number: number, isSpan: wireType == protowire.BytesType}
		hasVarint := f.isSpan || wireType == protowire.VarintType
		value, n := protowire.ConsumeVarint(head[tagBytes:])
		if !hasVarint {
			n = protowire.ConsumeFieldValue(number, wireType, head[tagBytes:])
		}
		if n < 0 {
			r.fail(errTruncated)
			return
		}
		at += int64(tagBytes + n)
		if !f.isSpan {
			f.value = int64(value)
		} else if value <= uint64(msg.end-at) {
			f.start, f.end = at, at+int64(value)
			at = f.end
		} else {
			r.fail(errTruncated)
			return
		}
		if hasVarint {
			visit(f)
		}
	}
}

// within calls visit for every field reached by following the given field numbers down from msg.
func (r *wireReader) within(msg field, visit func(field), path ...protowire.Number) {
	if len(path) == 0 {
		visit(msg)
		return
	}
	r.each(msg, func(f field) {
		if f.number == path[0] {
			r.within(f, visit, path[1:]...)
		}
	})
}

// last returns the last field at the end of a path, which is the one that counts. It is zero if there is none.
func (r *wireReader) last(msg field, path ...protowire.Number) (found field) {
	r.within(msg, func(f field) { found = f }, path...)
	return found
}

func (r *wireReader) string(f field) string { return string(r.read(f.start, f.end)) }

// ints returns the values of a repeated integer field, packed or not.
func (r *wireReader) ints(f field) []int64 {
	if !f.isSpan {
		return []int64{f.value}
	}
	var values []int64
	for packed := r.read(f.start, f.end); len(packed) > 0; {
		v, n := protowire.ConsumeVarint(packed)
		if n < 0 {
			r.fail(errNotONNX)
			return nil
		}
		values, packed = append(values, int64(v)), packed[n:]
	}
	return values
}
