// Package rootfile reads the bytes of a ROOT file, and tells damage from the other reasons why a file cannot be read.
//
// Positions and sizes come from the file itself and may be anything, so [File.Read] checks them first.
// [File.Wrap] finishes an error for the user: it adds the file's name and, through [Explain], says if the file seems
// damaged. A failed read, a feature that is not supported and a limit ([Limitf]) are not damage.
package rootfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"example.org/root2h5/events"
)

// File is the bytes of a ROOT file.
type File struct {
	Reader io.ReaderAt
	Size   int64
	// Name is for errors.
	Name string
}

// Check fails unless the file has n bytes at a position.
func (f File) Check(at, n int64) error {
	if at < 0 || n < 0 || at > f.Size || n > f.Size-at {
		return fmt.Errorf("%d bytes at byte %d lie outside the file", n, at)
	}
	return nil
}

// Read fills buf from a position.
func (f File) Read(buf []byte, at int64) error {
	if err := f.Check(at, int64(len(buf))); err != nil {
		return err
	}
	n, err := f.Reader.ReadAt(buf, at)
	if n == len(buf) {
		return nil
	}
	if errors.Is(cmp.Or(err, io.EOF), io.EOF) {
		err = fmt.Errorf("the file has become shorter: %w", io.ErrUnexpectedEOF)
	}
	return readError{fmt.Errorf("reading byte %d: %w", at+int64(n), err)}
}

type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

// IsReadError reports whether an error came from the file's reader, and so says nothing about the file's content.
func IsReadError(err error) bool { return errors.As(err, new(readError)) }

// Wrap puts the file's name before an error, and explains it.
func (f File) Wrap(err error) error { return fmt.Errorf("%s: %w", f.Name, Explain(err)) }

// Explain adds "the file seems damaged" to an error that has no other known cause.
func Explain(err error) error {
	otherCauses := []error{errors.ErrUnsupported, events.ErrStaleSchema, context.Canceled, context.DeadlineExceeded}
	if IsReadError(err) || slices.ContainsFunc(otherCauses, func(kind error) bool { return errors.Is(err, kind) }) {
		return err
	}
	return fmt.Errorf("%w; the file seems damaged", err)
}

// Limitf returns the error for a file that is past a limit. It matches [errors.ErrUnsupported].
func Limitf(format string, args ...any) error { return limitError(fmt.Sprintf(format, args...)) }

type limitError string

func (e limitError) Error() string { return string(e) }
func (limitError) Unwrap() error   { return errors.ErrUnsupported }
