// Package lzma decompresses whole .xz streams into buffers of known size.
package lzma

import (
	"bytes"
	"fmt"
	"io"

	"github.com/mikelolasagasti/xz"
)

// DecodeXZ decompresses the .xz stream in src, which must fill dst exactly.
func DecodeXZ(dst, src []byte) error {
	r, err := xz.NewReader(bytes.NewReader(src), 0)
	if err != nil {
		return err
	}
	if _, err := io.ReadFull(r, dst); err != nil {
		return fmt.Errorf("xz: %w", err)
	}
	n, err := io.CopyN(io.Discard, r, 1)
	if n > 0 {
		return fmt.Errorf("xz: output is longer than declared")
	}
	if err != io.EOF {
		return err
	}
	return nil
}
