package export

import (
	"context"
	"errors"
	"fmt"
)

// export needs go-hep's writer, which imports go-mmap, which does not compile for this platform.
func export(context.Context, []string, string, Options) (*Summary, error) {
	return nil, fmt.Errorf("export: %w in the build for Windows on arm64; use the one for amd64", errors.ErrUnsupported)
}
