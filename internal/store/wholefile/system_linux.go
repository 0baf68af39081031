package wholefile

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk work while the writer does, so that the final sync has little left to wait for.
// Whenever a write crosses into a new window of the file, the windows before it are sent off.
func startWriteback(f *os.File, at, size int64) {
	const window = 4 << 20
	from := at / window
	to := (at + size) / window
	if from != to {
		// This is only a hint: a failure shows in the sync.
		_ = unix.SyncFileRange(int(f.Fd()), from*window, (to-from)*window, unix.SYNC_FILE_RANGE_WRITE)
	}
}

// copyExtendedAttributes copies a file's access control list, and the attributes that its users have set.
func copyExtendedAttributes(to, from *os.File) error {
	const accessList, longest = "system.posix_acl_access", 64 << 10
	_ = unix.Fremovexattr(int(to.Fd()), accessList) // a new file inherits one from its directory, if that has any
	buffer := make([]byte, longest)
	n, _ := unix.Flistxattr(int(from.Fd()), buffer) // a file system that has no attributes lists none
	for name := range strings.SplitSeq(string(buffer[:max(0, n)]), "\x00") {
		if name != accessList && !strings.HasPrefix(name, "user.") {
			continue
		}
		size, err := unix.Fgetxattr(int(from.Fd()), name, buffer)
		if err != nil {
			return err
		}
		if err := unix.Fsetxattr(int(to.Fd()), name, buffer[:size], 0); err != nil {
			return err
		}
	}
	return nil
}

// lookUpAgain starts to create path, for which Linux never trusts its cache. A directory cannot be linked,
// so nothing is created.
func lookUpAgain(dir, path string) { _ = unix.Link(dir+"/.", path) }

// refreshAttributes is only a hint, like dropCache: a failure shows in the call that follows.
func refreshAttributes(f *os.File) {
	_ = unix.Statx(int(f.Fd()), "", unix.AT_EMPTY_PATH|unix.AT_STATX_FORCE_SYNC, unix.STATX_BASIC_STATS, new(unix.Statx_t))
}

func refreshAttributesAt(path string) {
	_ = unix.Statx(unix.AT_FDCWD, path, unix.AT_STATX_FORCE_SYNC, unix.STATX_BASIC_STATS, new(unix.Statx_t))
}

// dropCache does not rely on the file's time, which may be too coarse to show another host's write.
func dropCache(f *os.File) {
	refreshAttributes(f)
	_ = unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED)
}
