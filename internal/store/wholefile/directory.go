package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Directory is a directory that has a temporary name until it is complete.
type Directory struct {
	// Temporary is its path until Commit or Discard.
	Temporary   string
	name        string
	replace     bool
	remedy      string
	replaceable func(name string) error
	// locked is open on the directory, to show that its job is alive.
	locked *os.File
}

// CreateDirectory is [Create] for a directory. It replaces only a directory against which replaceable has nothing,
// now and at Commit.
func CreateDirectory(name string, replace bool, remedy string, replaceable func(name string) error) (*Directory, error) {
	name = filepath.Clean(name)
	d := &Directory{name: name, replace: replace, remedy: remedy, replaceable: replaceable}
	if _, err := d.taken(); err != nil {
		return nil, err
	}
	locked, err := createTemporary(name, func(path string) (*os.File, error) {
		if err := os.Mkdir(path, 0o777); err != nil {
			return nil, err
		}
		return os.Open(path)
	})
	if err != nil {
		return nil, About(name, err)
	}
	d.locked = locked
	d.Temporary = locked.Name()
	return d, nil
}

// taken reports whether there is something to replace, and fails if that may not be done.
func (d *Directory) taken() (bool, error) {
	existing, err := os.Lstat(d.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, About(d.name, err)
	case !existing.IsDir():
		return true, fmt.Errorf("%s exists and is not a directory, so it is never replaced by one", d.name)
	}
	if err := d.replaceable(d.name); err != nil {
		return true, fmt.Errorf("%s exists, and is never replaced: %s", d.name, err.Error())
	}
	if !d.replace {
		return true, Exists(d.name, d.remedy)
	}
	return true, nil
}

// Commit gives the directory its name. Its files must be safely on disk. Discard must follow.
func (d *Directory) Commit() error {
	taken, err := d.taken()
	if err != nil {
		return err
	}
	if !canRenameOpenFiles {
		d.locked.Close()
	}
	if !taken {
		return d.rename(d.Temporary, d.name)
	}
	old := temporaryName(d.name)
	if err := d.rename(d.name, old); err != nil {
		return err
	}
	if err := d.rename(d.Temporary, d.name); err != nil {
		return errors.Join(err, os.Rename(old, d.name))
	}
	os.RemoveAll(old) // the new one is in place, and the next job removes whatever is left of this
	return nil
}

func (d *Directory) rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return About(d.name, errors.Unwrap(err))
	}
	return nil
}

// Discard removes the directory, unless it was committed.
func (d *Directory) Discard() {
	d.locked.Close()
	os.RemoveAll(d.Temporary)
}
