// Package filelist turns globs, directories and text files of names into one list of input files.
//
// [Read] takes the names out of a text file. [Expand] then replaces each glob and directory among the names by files.
package filelist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.org/root2h5/internal/remote"
)

// Expand replaces each glob by its matches, and each directory by the ROOT files in and below it, in sorted order.
// Any other name is kept as it is, even if no such file exists.
//
// Expand also returns the paths that it skipped: hidden files and directories, files that are not ROOT files,
// and links to files that are listed under another name.
func Expand(names []string) (files, skipped []string, err error) {
	var l listing
	for _, name := range names {
		if err := l.add(remote.LocalPath(name)); err != nil {
			return nil, nil, err
		}
	}
	// A path that one directory or glob skips may be named by another argument.
	taken := map[string]bool{}
	for _, name := range slices.Concat(names, l.files) {
		taken[filepath.Clean(name)] = true
	}
	l.skipped = slices.DeleteFunc(l.skipped, func(path string) bool { return taken[path] })
	sortPaths(l.skipped)
	return l.files, slices.Compact(l.skipped), nil
}

var errNoFiles = errors.New("it names no ROOT file")

// A listing is the result of expanding names.
type listing struct{ files, skipped []string }

func (l *listing) add(name string) error {
	if remote.IsURL(name) || !isGlob(name) || exists(name) {
		return l.addPath(name)
	}
	matches, hidden, err := glob(name)
	if len(matches) == 0 {
		return fmt.Errorf("%s: %w", name, cmp.Or(err, errNoFiles))
	}
	l.skipped = append(l.skipped, hidden...)
	for _, match := range matches {
		if err := l.addPath(match); err != nil {
			return err
		}
	}
	return nil
}

func (l *listing) addPath(path string) error {
	if !isDirectory(path) || isNPYOutput(path) {
		l.files = append(l.files, path)
		return nil
	}
	found, err := walk(path)
	if err == nil && len(found.files) == 0 {
		err = errNoFiles
	}
	if err != nil {
		return fmt.Errorf("the directory %s: %w", path, err)
	}
	l.files = append(l.files, found.files...)
	l.skipped = append(l.skipped, found.skipped...)
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isHidden is true of snapshots, macOS's ._x.root, and the unfinished copies of rsync and of root2h5 itself.
// Some of these are ROOT files, whose events would be taken twice.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

// sortPaths sorts name by name, so that the files of a directory stay together.
func sortPaths(paths []string) {
	const separator = string(filepath.Separator)
	slices.SortFunc(paths, func(a, b string) int {
		return slices.Compare(strings.Split(a, separator), strings.Split(b, separator))
	})
}

// Read returns the names in a list, one on each line. It ignores blank lines and lines that start with #.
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

// isNPYOutput reports whether a directory is one conversion, and not a place to look for files.
func isNPYOutput(directory string) bool {
	_, err := os.Stat(filepath.Join(directory, "_root2h5", "manifest.json"))
	return err == nil
}
