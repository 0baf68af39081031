// Package columnar is what all stores of columns share, whatever holds their arrays: the names and arrays that a type
// becomes, where a batch goes in them and how it comes back, and a schema's form in JSON. docs/format.md specifies these.
package columnar

import (
	"errors"
	"fmt"
	"hash/crc32"
)

var (
	// ErrChecksum marks values that are not those that were written.
	ErrChecksum = errors.New("the values do not match their checksum")
	// ErrAltered marks a structure that is not the one that was written.
	ErrAltered = errors.New("altered since it was written")
)

// Altered returns an error that matches [ErrAltered].
func Altered(path, format string, args ...any) error {
	return fmt.Errorf("%s: %w: %s", path, ErrAltered, fmt.Sprintf(format, args...))
}

// Castagnoli is the table of CRC-32C.
var Castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum returns the CRC-32C of data.
func Checksum(data []byte) uint32 { return crc32.Checksum(data, Castagnoli) }
