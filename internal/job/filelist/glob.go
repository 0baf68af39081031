package filelist

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// glob differs from [filepath.Glob] in two ways. A directory that cannot be read is an error. And as in a shell,
// a hidden name matches only a pattern that starts with a dot: the other hidden matches are returned apart.
func glob(pattern string) (matches, hidden []string, err error) {
	parent, last := filepath.Split(strings.TrimRight(filepath.FromSlash(pattern), string(filepath.Separator)))
	parent = cmp.Or(parent, ".")
	if _, err := filepath.Match(last, ""); err != nil {
		return nil, nil, err
	}
	parents := []string{parent}
	if isGlob(parent[len(filepath.VolumeName(parent)):]) {
		parents, hidden, err = glob(parent)
		if err != nil {
			return nil, nil, err
		}
		hidden = slices.DeleteFunc(hidden, func(path string) bool { return !isDirectory(path) })
	}
	for _, dir := range parents {
		names, err := matchIn(dir, last)
		if err != nil {
			return nil, nil, err
		}
		for _, name := range names {
			if isHidden(name) && !isHidden(last) {
				hidden = append(hidden, filepath.Join(dir, name))
			} else {
				matches = append(matches, filepath.Join(dir, name))
			}
		}
	}
	return matches, hidden, nil
}

// matchIn returns the sorted names in dir that match a pattern, and none if dir is not a directory.
func matchIn(dir, pattern string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !leadsNowhere(err) {
		return nil, err
	}
	for _, entry := range entries {
		matched, err := filepath.Match(pattern, entry.Name())
		if err != nil {
			return nil, err
		}
		if matched {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// leadsNowhere is true if a path has nothing at its end, and false if the path could not be followed.
func leadsNowhere(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}
