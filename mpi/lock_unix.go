//go:build unix && !aix && !solaris

package mpi

import (
	"errors"
	"os"
	"syscall"
)

// lockDirectory takes a lock that lasts until the file is closed or the process dies, and does not wait for it.
// The error is [errors.ErrUnsupported] on a file system without locks.
func lockDirectory(path string) (*os.File, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	switch {
	case err == nil:
		_, err = os.Stat(path) // whoever had the lock before may have removed it
	case !errors.Is(err, syscall.EWOULDBLOCK):
		err = errors.ErrUnsupported
	}
	if err != nil {
		dir.Close()
		return nil, err
	}
	return dir, nil
}
