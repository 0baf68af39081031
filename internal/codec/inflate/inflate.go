// Package inflate decompresses whole deflate and Zstandard streams into buffers of known size.
// Its functions are safe for concurrent use and keep no reference to their arguments.
package inflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"

	"example.org/root2h5/internal/codec/simd"
)

var (
	errHeader     = errors.New("invalid header")
	errChecksum   = errors.New("invalid checksum")
	errTruncated  = errors.New("truncated stream")
	errTooShort   = errors.New("output is shorter than declared")
	errTooLong    = errors.New("output is longer than declared")
	errDictionary = fmt.Errorf("preset dictionary: %w", errors.ErrUnsupported)
)

// Zlib decompresses the zlib stream (RFC 1950) that src starts with. It must fill dst exactly.
func Zlib(dst, src []byte) error {
	if err := unwrap(dst, src); err != nil {
		return fmt.Errorf("zlib: %w", err)
	}
	return nil
}

// Raw decompresses the bare deflate stream (RFC 1951) that src starts with. It must fill dst exactly.
func Raw(dst, src []byte) error {
	if _, err := inflate(dst, src); err != nil {
		return fmt.Errorf("deflate: %w", err)
	}
	return nil
}

func unwrap(dst, src []byte) error {
	const (
		methodDeflate    = 8
		largestWindow    = 7
		presetDictionary = 0x20
	)
	switch {
	case len(src) < 2:
		return errTruncated
	case src[0]&0xf != methodDeflate, src[0]>>4 > largestWindow, binary.BigEndian.Uint16(src)%31 != 0:
		return errHeader
	case src[1]&presetDictionary != 0:
		return errDictionary
	}
	trailer, err := inflate(dst, src[2:])
	switch {
	case err != nil:
		return err
	case len(trailer) < 4:
		return errTruncated
	case binary.BigEndian.Uint32(trailer) != simd.Adler32(dst):
		return errChecksum
	}
	return nil
}

type decoder struct {
	// flate decodes from a bytes.Buffer in place, where it would copy from any other reader.
	input bytes.Buffer
	flate io.Reader
	extra [1]byte
}

var decoders = sync.Pool{New: func() any {
	d := new(decoder)
	d.flate = flate.NewReader(&d.input)
	return d
}}

// inflate fills dst and returns the part of src that follows the stream.
func inflate(dst, src []byte) ([]byte, error) {
	d := decoders.Get().(*decoder)
	d.input = *bytes.NewBuffer(src)
	err := d.fill(dst)
	rest := src[len(src)-d.input.Len():]
	d.input = bytes.Buffer{}
	decoders.Put(d)
	return rest, err
}

func (d *decoder) fill(dst []byte) error {
	err := d.flate.(flate.Resetter).Reset(&d.input, nil)
	for err == nil {
		// Once dst is full, a read of one more byte has to find the end of the stream.
		room := dst
		if len(dst) == 0 {
			room = d.extra[:]
		}
		var n int
		n, err = d.flate.Read(room)
		if n > len(dst) {
			return errTooLong
		}
		dst = dst[n:]
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errTruncated
	case !errors.Is(err, io.EOF):
		return err
	case len(dst) > 0:
		return errTooShort
	}
	return nil
}
