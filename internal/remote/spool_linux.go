package remote

import (
	"os"

	"golang.org/x/sys/unix"
)

func punchHole(file *os.File, hole interval) {
	// A file system that has no holes keeps the bytes, which costs only space.
	_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, hole.at, hole.size())
}
