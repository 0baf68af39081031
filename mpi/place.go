package mpi

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.org/root2h5/internal/store/wholefile"
)

// rendezvousDirs lists where the ranks of a job may meet. Each rank takes the first place that it can write to, and
// they are one user, so they agree. The places that hosts are most likely to share come first.
func rendezvousDirs(output string) (places []string) {
	if !strings.Contains(output, "://") { // a URL is no path, and may hold a token
		places = append(places, output+".ranks")
	}
	name := fmt.Sprintf(".root2h5-%d-%s.ranks", os.Getuid(), checksum(output))
	if current, err := os.Getwd(); err == nil {
		places = append(places, filepath.Join(current, name))
	}
	if home, err := os.UserHomeDir(); err == nil {
		places = append(places, filepath.Join(home, name))
	}
	return append(places, filepath.Join(os.TempDir(), name))
}

// makeOwnDirectory chooses f.dir, and makes and locks a directory in it, whose name starts with prefix and was never used.
func (f *fileNetwork) makeOwnDirectory(output, prefix string) (path string, err error) {
	var first error
	for _, place := range rendezvousDirs(output) {
		path, f.lock, err = makeUnique(place, prefix)
		if err == nil {
			f.dir = place
			return path, nil
		}
		_ = os.Remove(place) // fails while other ranks or jobs use it
		if first == nil {
			first = err
		}
		// The other hosts may have the output's directory, and would wait there.
		if errors.Is(err, fs.ErrNotExist) && place == output+".ranks" {
			return "", err
		}
	}
	return "", fmt.Errorf("the ranks need a directory that all can write to, such as the current one: %w", first)
}

// makeUnique tries several times, because another job may be making or removing dir, or clearing it of leftovers.
func makeUnique(dir, prefix string) (path string, lock *os.File, err error) {
	for attempt := range 10 {
		time.Sleep(time.Duration(attempt) * time.Millisecond)
		wholefile.Refresh(dir) // this host may remember it as absent, or remember one that has been removed
		if err := makeShared(dir); err != nil {
			return "", nil, err
		}
		path = filepath.Join(dir, prefix+rand.Text()+hostSuffix())
		err = os.Mkdir(path, 0o700)
		if err != nil {
			continue
		}
		lock, err = lockDirectory(path)
		if err == nil || errors.Is(err, errors.ErrUnsupported) {
			return path, lock, nil
		}
	}
	return "", nil, err
}

// makeShared makes a directory, unless it is there, for everyone who may write to its parent.
func makeShared(dir string) error {
	err := os.Mkdir(dir, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if parent, err := os.Stat(filepath.Dir(dir)); err == nil {
		_ = os.Chmod(dir, parent.Mode()|0o700) // at worst, the jobs of other users meet elsewhere
	}
	return nil
}
