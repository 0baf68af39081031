package hdf5io

import (
	"errors"
	"fmt"
	"io/fs"
)

// ErrMalformed marks input that breaks the HDF5 format or fails a checksum.
// Valid HDF5 that this package cannot read is [errors.ErrUnsupported] instead.
var ErrMalformed = errors.New("malformed HDF5")

var (
	errClosed        = &kindError{"the file is closed", fs.ErrClosed}
	errChecksum      = malformed("wrong checksum")
	errSharedMessage = unsupported("shared header message, such as a committed datatype")
)

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrMalformed, fmt.Errorf(format, args...))
}

// unsupportedError names a feature of HDF5 that this package lacks.
type unsupportedError string

func (e unsupportedError) Error() string { return "unsupported HDF5 feature: " + string(e) }
func (e unsupportedError) Unwrap() error { return errors.ErrUnsupported }

func unsupported(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf(format, args...))
}

// within prefixes an error, if there is one, with the path of the object that it concerns.
func within(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

// at prefixes an error, if there is one, with the structure that it concerns.
func at(structure string, address int64, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s at byte %d: %w", structure, address, err)
}

// kindError matches an error of io/fs, but has a message of its own.
type kindError struct {
	text string
	kind error
}

func (e *kindError) Error() string { return e.text }
func (e *kindError) Unwrap() error { return e.kind }
