//go:build unix

package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// canRenameOpenFiles says that a file may be renamed, replaced or removed while it is open, and so while it is locked.
const canRenameOpenFiles = true

// lockFile uses flock, as libhdf5 does.
func lockFile(f *os.File, kind lockKind) error {
	how := unix.LOCK_SH
	if kind == exclusive {
		how = unix.LOCK_EX
	}
	switch err := unix.Flock(int(f.Fd()), how|unix.LOCK_NB); {
	case err == nil:
		return nil
	case errors.Is(err, unix.EWOULDBLOCK):
		return ErrInUse
	}
	return errNoLocks
}

// unlockFile is needed because a child process that is just starting has a copy of every descriptor, locks included.
func unlockFile(f *os.File) { _ = unix.Flock(int(f.Fd()), unix.LOCK_UN) }

// Stamp returns a text that changes whenever a file is written to, or "" if there is no such file.
// It has the time of the last change to the inode, which no program can set back.
func Stamp(name string) string {
	refreshAttributesAt(name)
	var s unix.Stat_t
	if unix.Stat(name, &s) != nil {
		return ""
	}
	return fmt.Sprint(s.Size, s.Mtim.Nano(), s.Ctim.Nano())
}

func hasHardLinks(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

func copyOwner(to *os.File, from fs.FileInfo) error {
	now, err := to.Stat()
	if err != nil {
		return err
	}
	has := now.Sys().(*syscall.Stat_t)
	wants := from.Sys().(*syscall.Stat_t)
	if has.Uid == wants.Uid && has.Gid == wants.Gid {
		return nil // some file systems refuse even a change to the same owner
	}
	return to.Chown(int(wants.Uid), int(wants.Gid))
}
