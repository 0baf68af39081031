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
	opened, _ := f.Stat()
	named, _ := os.Stat(f.Name())
	return os.SameFile(opened, named)
}
