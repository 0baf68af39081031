package wholefile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk work while the writer does, so that the final sync has little left to wait for.
// Whenever a write crosses into a new window of the file, the windows before it are sent off.
func startWriteback(f *os.File, at, size int64) {
	const window = 4 << 20
	if from, to := at/window, (at+size)/window; from != to {
		// This is only a hint: a failure shows in the sync.
		_ = unix.SyncFileRange(int(f.Fd()), from*window, (to-from)*window, unix.SYNC_FILE_RANGE_WRITE)
	}
}
