// Package wholefile writes files and directories that appear whole or not at all, and opens them.
package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// File is a file that has a temporary name until it is complete.
type File struct {
	// Temporary is open for reading and writing until Commit or Discard.
	Temporary *os.File
	name      string
	replace   bool
	exists    error
	// gone says that the temporary name is no longer this file's. Another job may have taken it since.
	gone bool
}

// Create starts a file. Unless it is to replace any other, a name that is taken, now or at Commit, gives an error
// that matches [fs.ErrExist] and says that the option called remedy would help.
func Create(name string, replace bool, remedy string) (*File, error) {
	f, err := prepare(name, replace, remedy)
	if err != nil {
		return nil, err
	}
	f.Temporary, err = createTemporary(name, func(path string) (*os.File, error) {
		// Unlike os.CreateTemp, this gives the file the permissions that any new file gets.
		return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	})
	if err != nil {
		return nil, About(name, err)
	}
	return f, nil
}

func prepare(name string, replace bool, remedy string) (*File, error) {
	f := &File{name: name, replace: replace, exists: Exists(name, remedy)}
	if existing, err := os.Stat(name); err == nil && !existing.Mode().IsRegular() {
		return nil, errIrregular(name)
	}
	if _, err := os.Lstat(name); err == nil && !replace {
		return nil, f.exists
	}
	return f, nil
}

// Open opens a file to be read at any offset, and returns its size.
func Open(name string) (f *os.File, size int64, err error) {
	// To open a pipe would wait for its writer.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, 0, errIrregular(name)
	}
	f, err = os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		Refresh(name)
		f, err = os.Open(name)
	}
	if err != nil {
		return nil, 0, About(name, err)
	}
	size, err = currentSize(f)
	if err != nil {
		f.Close()
		return nil, 0, About(name, err)
	}
	return f, size, nil
}

func errIrregular(name string) error {
	return fmt.Errorf("%s: it is a directory, pipe or device, not a file", name)
}

// Exists returns the error for a name that is taken, and that the option called remedy would replace.
func Exists(name, remedy string) error { return existsError{name, remedy} }

type existsError struct{ name, remedy string }

func (e existsError) Error() string { return e.name + " exists; " + e.remedy + " replaces it" }
func (e existsError) Unwrap() error { return fs.ErrExist }

// About puts a file's name before an error, in place of any system call and temporary name.
func About(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// WriteError is a failure to write, which needs no word of the dataset that happened to meet it.
type WriteError struct{ error }

func (e WriteError) Unwrap() error { return e.error }

// WriteAt may be called concurrently. Its errors are of type [WriteError].
func (f *File) WriteAt(data []byte, at int64) (int, error) {
	n, err := f.Temporary.WriteAt(data, at)
	if err != nil {
		return n, WriteError{About(f.name, err)}
	}
	startWriteback(f.Temporary, at, int64(n))
	return n, nil
}

// Attach opens an existing file to be written in place. Its errors speak of name. It needs Close, and no Commit.
func Attach(path, name string) (*File, error) {
	Refresh(path)
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, About(name, err)
	}
	dropCache(file)
	return &File{Temporary: file, name: name}, nil
}

// ReadAt reads what has been written.
func (f *File) ReadAt(data []byte, at int64) (int, error) { return f.Temporary.ReadAt(data, at) }

// Size returns the length of the file.
func (f *File) Size() (int64, error) {
	size, err := currentSize(f.Temporary)
	if err != nil {
		return 0, About(f.name, err)
	}
	return size, nil
}

// Sync puts what has been written on disk. Its errors are of type [WriteError].
func (f *File) Sync() error {
	if err := f.Temporary.Sync(); err != nil {
		return WriteError{About(f.name, err)}
	}
	return nil
}

// Close lets go of the file, and leaves it under the name that it has.
func (f *File) Close() error {
	unlockFile(f.Temporary)
	return f.Temporary.Close()
}

// Commit gives the file its name, once it is safely on disk. Discard must follow.
func (f *File) Commit() error {
	if err := f.Temporary.Sync(); err != nil {
		return About(f.name, err)
	}
	if !canRenameOpenFiles {
		f.Close()
	}
	if err := f.rename(); err != nil {
		return err
	}
	f.gone = true
	return nil
}

func (f *File) rename() error {
	if !f.replace {
		// A link, unlike a rename, fails if the name has been taken meanwhile. Not every file system has links.
		if os.Link(f.Temporary.Name(), f.name) == nil {
			os.Remove(f.Temporary.Name())
			return nil
		}
		Refresh(f.name)
		if _, err := os.Lstat(f.name); !errors.Is(err, fs.ErrNotExist) {
			return f.exists
		}
	}
	if err := os.Rename(f.Temporary.Name(), f.name); err != nil {
		return About(f.name, errors.Unwrap(err))
	}
	return nil
}

// Discard closes the file, and removes it unless it was committed.
func (f *File) Discard() {
	if !canRenameOpenFiles {
		f.Close()
	}
	if !f.gone {
		os.Remove(f.Temporary.Name()) // while it is locked, so that no other job can have begun to use it
		f.gone = true
	}
	f.Close()
}
