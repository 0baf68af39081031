package keyset

import (
	"fmt"
	"os"
	"runtime"
)

// File is a temporary file that only grows. It is removed when it is closed, or when nothing refers to it any more.
type File struct {
	file *os.File
	size int64
}

// NewFile makes an empty file in the directory for temporary files.
func NewFile() (*File, error) {
	file, err := os.CreateTemp("", "root2h5-recipe-")
	if err != nil {
		return nil, fmt.Errorf("the recipe outgrows Options.Memory, and needs a temporary file: %w", err)
	}
	_ = os.Remove(file.Name()) // where an open file can be removed, not even a kill leaves it behind
	f := &File{file: file}
	runtime.AddCleanup(f, remove, file)
	return f, nil
}

func remove(file *os.File) {
	if file.Close() == nil {
		_ = os.Remove(file.Name())
	}
}

// Size returns the bytes that have been written.
func (f *File) Size() int64 { return f.size }

// Write appends to the file.
func (f *File) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	f.size += int64(n)
	return n, err
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(data []byte, offset int64) (int, error) {
	defer runtime.KeepAlive(f)
	return f.file.ReadAt(data, offset)
}

// Close removes the file.
func (f *File) Close() { remove(f.file) }
