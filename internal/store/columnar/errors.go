package columnar

import (
	"errors"
	"fmt"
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
