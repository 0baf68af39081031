package convert

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"example.org/root2h5/internal/remote"
)

// DefaultOutput returns the name for an input's conversion: its own, ending in .h5, in the current directory.
func DefaultOutput(input string) string {
	if remote.IsURL(input) {
		input = path.Base(remote.Redact(input))
	}
	return strings.TrimSuffix(filepath.Base(input), ".root") + ".h5"
}

// output is a file that has a temporary name until it is complete.
type output struct {
	file  *os.File
	name  string
	force bool
}

func createOutput(name, input string, force bool) (*output, error) {
	if remote.IsURL(name) {
		return nil, fmt.Errorf("%s: the output has to be a local file", remote.Redact(name))
	}
	if existing, err := os.Stat(name); err == nil {
		switch source, _ := os.Stat(input); {
		case os.SameFile(existing, source):
			return nil, fmt.Errorf("%s is the input, which is never replaced", name)
		case !existing.Mode().IsRegular():
			return nil, fmt.Errorf("%s: it is a directory, pipe or device, not a file", name)
		}
	}
	if _, err := os.Lstat(name); err == nil && !force {
		return nil, errExists(name)
	}
	// Unlike os.CreateTemp, this gives the file the permissions that any new file gets.
	temporary := filepath.Join(filepath.Dir(name), ".root2h5-"+rand.Text()+".part")
	file, err := os.OpenFile(temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, aboutFile(name, err)
	}
	return &output{file: file, name: name, force: force}, nil
}

func errExists(name string) error { return fmt.Errorf("%s exists; --force replaces it", name) }

// writeError is a failure to write, which needs no word of the dataset that happened to meet it.
type writeError struct{ error }

func (e writeError) Unwrap() error { return e.error }

func (o *output) WriteAt(data []byte, at int64) (int, error) {
	n, err := o.file.WriteAt(data, at)
	if err != nil {
		return n, writeError{aboutFile(o.name, err)}
	}
	startWriteback(o.file, at, int64(n))
	return n, nil
}

// commit gives the file its name, once it is safely on disk.
func (o *output) commit() error {
	err := errors.Join(o.file.Sync(), o.file.Close())
	if err != nil {
		return aboutFile(o.name, err)
	}
	if !o.force {
		// A link, unlike a rename, fails if the name has been taken meanwhile. Not every file system has links.
		if os.Link(o.file.Name(), o.name) == nil {
			return nil
		}
		if _, err := os.Lstat(o.name); !errors.Is(err, fs.ErrNotExist) {
			return errExists(o.name)
		}
	}
	if err := os.Rename(o.file.Name(), o.name); err != nil {
		return aboutFile(o.name, errors.Unwrap(err))
	}
	return nil
}

// discard removes the temporary name, and with it the file unless it was committed.
func (o *output) discard() {
	o.file.Close()
	os.Remove(o.file.Name())
}
