// Package filelist turns the ways in which people name many input files into one list.
package filelist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.org/root2h5/internal/remote"
)

// Expand replaces each directory by the .root files in and below it, and each glob by its matches, in sorted order.
// Anything else is kept as it is, and whoever opens it says if it is not there.
func Expand(names []string) ([]string, error) {
	var files []string
	for _, name := range names {
		matches := []string{name}
		if _, err := os.Stat(name); err != nil && !remote.IsURL(name) && strings.ContainsAny(name, "*?[") {
			if matches, err = filepath.Glob(name); len(matches) == 0 {
				return nil, fmt.Errorf("%s: %w", name, cmp.Or(err, errNoFiles))
			}
		}
		for _, match := range matches {
			found, err := below(match)
			if err != nil {
				return nil, err
			}
			files = append(files, found...)
		}
	}
	return files, nil
}

var errNoFiles = errors.New("it names no ROOT file")

func below(name string) (files []string, err error) {
	if info, _ := os.Stat(name); info == nil || !info.IsDir() {
		return []string{name}, nil
	}
	err = fs.WalkDir(os.DirFS(name), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != "." && strings.HasPrefix(entry.Name(), "."): // such as the ._x.root that macOS leaves
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && isROOTName(entry.Name()):
			files = append(files, filepath.Join(name, path))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = errNoFiles
	}
	if err != nil {
		return nil, fmt.Errorf("the directory %s: %w", name, err)
	}
	return files, nil
}

// isROOTName also accepts x.root.1, as ATLAS's grid jobs name their outputs.
func isROOTName(name string) bool {
	return strings.HasSuffix(name, ".root") || strings.HasSuffix(strings.TrimRight(name, "0123456789"), ".root.")
}

// Read returns the names in a list: one on each line, but for blank lines and those that start with #.
func Read(list io.Reader) ([]string, error) {
	text, err := io.ReadAll(transform.NewReader(list, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	if strings.ContainsRune(string(text), 0) {
		return nil, errors.New("it is not a text file with a name on each line")
	}
	var names []string
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if name := strings.TrimSpace(line); name != "" && !strings.HasPrefix(name, "#") {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, errNoFiles
	}
	return names, nil
}
