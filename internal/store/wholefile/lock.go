package wholefile

import (
	"errors"
	"fmt"
	"os"
)

// ErrInUse marks the error for an output that another job, or libhdf5, has open.
var ErrInUse = errors.New("in use by another program")

func errInUse(name string) error { return fmt.Errorf("%s is %w", name, ErrInUse) }

// errNoLocks says that a file system has no locks, as some parallel and network ones do not.
var errNoLocks = errors.New("the file system has no locks")

// lockKind says whom a lock keeps out.
type lockKind bool

const (
	// shared keeps out writers.
	shared lockKind = false
	// exclusive also keeps out readers that lock, as libhdf5 does.
	exclusive lockKind = true
)

// lock locks an open file until it is closed, and never waits. It returns ErrInUse or errNoLocks if it cannot.
// It is a variable so that a test can stand in for a file system without locks.
var lock = lockFile

// stillNamed reports whether an open file has the name by which it was opened. A file that was replaced or removed
// just before it was locked does not, and its lock keeps nobody out.
func stillNamed(f *os.File) bool {
	Refresh(f.Name())
	opened, _ := f.Stat()
	named, _ := os.Stat(f.Name())
	return os.SameFile(opened, named)
}

// locksHDF5Files is false if the user has turned libhdf5's locks off. It takes the values that libhdf5 takes.
func locksHDF5Files() bool {
	setting := os.Getenv("HDF5_USE_FILE_LOCKING")
	return setting != "FALSE" && setting != "0"
}

// LockForReading takes the lock that a reader of libhdf5 takes, which fails with [ErrInUse] while a writer has the file.
// It returns the size that the last writer has left. unlock must be called before the file is closed.
func LockForReading(f *os.File) (size int64, unlock func(), err error) {
	if locksHDF5Files() && errors.Is(lock(f, shared), ErrInUse) {
		return 0, nil, fmt.Errorf("%w, which is writing to it; HDF5_USE_FILE_LOCKING=FALSE reads it all the same", errInUse(f.Name()))
	}
	unlock = func() { unlockFile(f) }
	size, err = currentSize(f)
	if err != nil {
		unlock()
		return 0, nil, About(f.Name(), err)
	}
	return size, unlock, nil
}
