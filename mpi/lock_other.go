//go:build !unix || aix || solaris

package mpi

import (
	"errors"
	"os"
)

func lockDirectory(string) (*os.File, error) { return nil, errors.ErrUnsupported }
