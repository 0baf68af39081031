package zfp

import (
	"errors"
	"fmt"
)

// ErrMalformed marks input that breaks the ZFP format.
// Valid ZFP that this package cannot read is [errors.ErrUnsupported] instead.
var ErrMalformed = errors.New("malformed ZFP")

var errTruncated = malformed("the stream ends early")

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("zfp: %w: %s", errors.ErrUnsupported, fmt.Sprintf(format, args...))
}
