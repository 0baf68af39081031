package job

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/store/wholefile"
)

// CheckNotInput refuses a remote output, and one that is an input or lies in one. aliases are other names that writing
// the output would overwrite.
func CheckNotInput(name string, inputs []string, aliases ...string) error {
	if remote.IsURL(name) {
		return fmt.Errorf("%s: the output has to be a local file", remote.Redact(name))
	}
	for _, written := range append(aliases, name) {
		existing, err := os.Stat(written)
		if err != nil {
			continue
		}
		for _, input := range inputs {
			file, _ := SplitArchive(input)
			info, err := os.Stat(file) // it fails for a URL, and for a file that is reported when it is opened
			if err == nil && (os.SameFile(info, existing) || info.IsDir() && isInside(written, info)) {
				return fmt.Errorf("%s is an input, which is never replaced", name)
			}
		}
	}
	return nil
}

// isInside reports whether an existing file is anywhere below a directory.
func isInside(name string, directory os.FileInfo) bool {
	name, _ = filepath.Abs(name)
	name, _ = filepath.EvalSymlinks(name)
	for ; name != filepath.Dir(name); name = filepath.Dir(name) {
		if parent, _ := os.Stat(filepath.Dir(name)); os.SameFile(parent, directory) {
			return true
		}
	}
	return false
}

// WriteFile makes a file that is no store, such as a picture, which appears whole or not at all.
// It makes sure of the name before it calls write.
func WriteFile(ctx context.Context, name string, inputs []string, replace bool, write func(*wholefile.File) error) error {
	if err := CheckNotInput(name, inputs); err != nil {
		return err
	}
	file, err := wholefile.Create(name, replace, "Options.Force")
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return file.Commit()
}
