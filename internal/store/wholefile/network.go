package wholefile

import (
	"os"
	"path/filepath"
)

// Refresh makes this host ask a network file system about a name again. NFS remembers for up to a minute that a name
// was absent, or which file it stood for, whatever other hosts have done since.
func Refresh(path string) {
	dir := filepath.Dir(path)
	// Opening a directory checks its time, and NFS forgets the names in a directory that has changed.
	if opened, err := os.Open(dir); err == nil {
		opened.Close()
	}
	lookUpAgain(dir, path)
}

// Reopen makes what other hosts have written and synced visible through this file, which keeps its lock.
// A host has one cache for each file, and close-to-open consistency checks that cache only when the file is opened.
func (f *File) Reopen() error {
	again, err := os.Open(f.Temporary.Name())
	if err != nil {
		return About(f.name, err)
	}
	defer again.Close()
	dropCache(again)
	return nil
}

// currentSize returns the length of a file, which another host may just have changed.
func currentSize(f *os.File) (int64, error) {
	refreshAttributes(f)
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
