package job

import (
	"errors"
	"fmt"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/layout"
)

// The kinds of error that a job tells apart. Package convert exports them, and says what each means.
var (
	ErrDifferent    = errors.New("different")
	ErrBadOption    = errors.New("a bad option")
	ErrBadInput     = errors.New("a bad input")
	ErrUnavailable  = errors.New("an input is unavailable")
	ErrInputChanged = errors.New("an input has changed")
	ErrConflict     = errors.New("the inputs conflict")
)

type marked struct {
	error
	kind error
}

func (m marked) Unwrap() []error { return []error{m.error, m.kind} }

// Mark makes an error match a kind, and leaves its text as it is. It returns nil for nil.
func Mark(kind, err error) error {
	if err == nil {
		return nil
	}
	return marked{err, kind}
}

// Errorf is [fmt.Errorf] for an error of a kind.
func Errorf(kind error, format string, args ...any) error {
	return Mark(kind, fmt.Errorf(format, args...))
}

// IsAccessError reports whether an error comes from a file's machine or from a change, and not from its content.
func IsAccessError(err error) bool {
	return errors.Is(err, ErrUnavailable) || errors.Is(err, ErrInputChanged)
}

// DifferentIfAltered makes a difference of an error which says that an output is not as it was written.
func DifferentIfAltered(output string, err error) error {
	if errors.Is(err, layout.ErrAltered) || errors.Is(err, layout.ErrChecksum) || errors.Is(err, hdf5io.ErrMalformed) {
		return Mark(ErrDifferent, wholefile.About(output, err))
	}
	return err
}

// ResumableError is the failure of a conversion that has left a checkpoint.
type ResumableError struct{ Err error }

func (e ResumableError) Error() string {
	return e.Err.Error() + "; the same command with Options.Resume continues from the last checkpoint"
}

func (e ResumableError) Unwrap() error { return e.Err }

func isResumable(err error) bool { return errors.As(err, new(ResumableError)) }
