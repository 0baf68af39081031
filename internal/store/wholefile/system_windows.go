package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

const canRenameOpenFiles = false

// lockFile locks a byte far past the end, since Windows lets no other handle read bytes that are locked.
func lockFile(f *os.File, kind lockKind) error {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if kind == exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	switch err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: math.MaxInt32}); {
	case err == nil:
		return nil
	case errors.Is(err, windows.ERROR_LOCK_VIOLATION):
		return ErrInUse
	}
	return errNoLocks
}

func unlockFile(*os.File) {}

// Stamp returns a text that changes whenever a file is written to, or "" if there is no such file.
func Stamp(name string) string {
	info, err := os.Stat(name)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func hasHardLinks(fs.FileInfo) bool { return false }

func copyOwner(*os.File, fs.FileInfo) error { return nil }
