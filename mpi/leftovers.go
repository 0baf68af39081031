package mpi

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// staleAfter is how long a job on another host may be suspended before its directory is taken for a leftover.
const staleAfter = time.Hour

const hostMark = "@"

func checksum(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

// hostSuffix ends the names of the directories that this host makes.
func hostSuffix() string {
	host, _ := os.Hostname() // hosts without names are taken for one
	return hostMark + checksum(host)
}

// removeLeftovers removes what killed jobs have left, and nothing of a job that is running beside this one.
func (f *fileNetwork) removeLeftovers() {
	entries, _ := os.ReadDir(f.dir) // leftovers do no harm
	for _, entry := range entries {
		name := entry.Name()
		if name != filepath.Base(f.run) && (strings.HasPrefix(name, runPrefix) || strings.HasPrefix(name, helloPrefix)) {
			f.removeIfDead(filepath.Join(f.dir, name))
		}
	}
}

// removeIfDead trusts a lock only on the host that took it, since many clusters do not share locks between hosts.
func (f *fileNetwork) removeIfDead(dir string) {
	name := filepath.Base(dir)
	if strings.HasSuffix(name, hostSuffix()) || !strings.Contains(name, hostMark) {
		lock, err := lockDirectory(dir)
		if err == nil {
			removeTree(dir)
			lock.Close()
		}
		if !errors.Is(err, errors.ErrUnsupported) {
			return
		}
	}
	// Both times come from the file system, and heartbeats keep the times of a running job fresh.
	changed := lastChange(dir)
	if !changed.IsZero() && lastChange(f.run).Sub(changed) > staleAfter {
		removeTree(dir)
	}
}

// lastChange returns the latest time of a directory and of the inbox of its rank 0, or zero if neither is there.
func lastChange(dir string) (latest time.Time) {
	for _, path := range []string{dir, filepath.Join(dir, "0")} {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}
