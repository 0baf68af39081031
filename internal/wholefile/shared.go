package wholefile

import (
	"fmt"
	"os"
)

// CreateAt is Create with a temporary name that others can know: the ranks of one job, or the run that resumes it.
// Whatever is there is kept. The file is locked, where the file system allows, so that two jobs cannot share it.
func CreateAt(temporary, name string, replace bool, remedy string) (*File, error) {
	f, err := prepare(name, replace, remedy)
	if err != nil {
		return nil, err
	}
	if info, err := os.Lstat(temporary); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is in the way", temporary)
	}
	if f.Temporary, err = os.OpenFile(temporary, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return nil, About(name, err)
	}
	return f, f.Lock()
}

// DropSecondName removes a temporary name that a kill in the middle of Commit has left on the finished file.
func DropSecondName(temporary, name string) {
	a, _ := os.Lstat(temporary)
	if b, _ := os.Lstat(name); os.SameFile(a, b) {
		os.Remove(temporary)
	}
}

// Attach opens an existing file to be written in place. Its errors speak of name. It needs Close, and no Commit.
func Attach(path, name string) (*File, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, About(name, err)
	}
	return &File{Temporary: file, name: name}, nil
}

// Lock keeps other jobs, and libhdf5, from opening the file until it is closed. If that fails, it closes the file.
func (f *File) Lock() error {
	if isLockedByAnother(f.Temporary) {
		f.Close()
		return fmt.Errorf("%s is in use by another program", f.name)
	}
	return nil
}

// ReadAt reads what has been written.
func (f *File) ReadAt(data []byte, at int64) (int, error) { return f.Temporary.ReadAt(data, at) }

// Size returns the length of the file.
func (f *File) Size() (int64, error) {
	info, err := f.Temporary.Stat()
	if err != nil {
		return 0, About(f.name, err)
	}
	return info.Size(), nil
}

// Sync puts what has been written on disk. Its errors are of type [WriteError].
func (f *File) Sync() error {
	if err := f.Temporary.Sync(); err != nil {
		return WriteError{About(f.name, err)}
	}
	return nil
}

// Close lets go of the file, and leaves it under the name that it has.
func (f *File) Close() error { return f.Temporary.Close() }
