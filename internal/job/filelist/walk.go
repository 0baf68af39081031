package filelist

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// walker finds the ROOT files below one directory. A resolved path is absolute and has no links in it.
type walker struct {
	listing
	top   string          // resolved
	seen  map[string]bool // the resolved paths of the directories entered and the files taken
	links []string        // followed last, so that a file is listed under its own name rather than a link's
}

func walk(dir string) (listing, error) {
	top, err := resolve(dir)
	if err != nil {
		return listing{}, err
	}
	w := walker{top: top, seen: map[string]bool{}}
	err = w.visit(dir, top, fs.ModeDir)
	for i := 0; err == nil && i < len(w.links); i++ {
		err = w.follow(w.links[i])
	}
	sortPaths(w.files)
	return w.listing, err
}

func resolve(path string) (string, error) {
	// Links come first, because Abs takes "link/.." for the directory that holds the link.
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	current, err := os.Getwd()
	if err != nil {
		return "", err
	}
	current, err = filepath.EvalSymlinks(current)
	return filepath.Join(current, path), err
}

// visit enters a directory, or decides about anything else that is not a link.
func (w *walker) visit(path, resolved string, mode fs.FileMode) (err error) {
	if w.seen[resolved] {
		w.skipped = append(w.skipped, path)
		return nil
	}
	if mode.IsDir() {
		return w.enter(path, resolved)
	}
	// A file that is named like a ROOT file is taken whatever it is, so that opening it reports it as bad.
	isROOT := isROOTName(path)
	if !isROOT && mode.IsRegular() {
		isROOT, err = hasROOTHeader(path)
	}
	if isROOT {
		w.seen[resolved] = true
		w.files = append(w.files, path)
	} else {
		w.skipped = append(w.skipped, path)
	}
	return err
}

func (w *walker) enter(dir, resolved string) error {
	w.seen[resolved] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case isHidden(entry.Name()):
			w.skipped = append(w.skipped, path)
		case entry.Type() == fs.ModeSymlink:
			w.links = append(w.links, path)
		default:
			if err := w.visit(path, filepath.Join(resolved, entry.Name()), entry.Type()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walker) follow(link string) error {
	info, err := os.Stat(link)
	if leadsNowhere(err) {
		return w.visit(link, link, fs.ModeIrregular)
	}
	if err != nil {
		return err
	}
	target, err := resolve(link)
	if err != nil {
		return err
	}
	holder, err := resolve(filepath.Dir(link))
	if err != nil {
		return err
	}
	// A link that leads upwards is a loop, and would bring in the neighbouring datasets on its way round.
	if contains(target, w.top) || contains(target, holder) {
		w.skipped = append(w.skipped, link)
		return nil
	}
	return w.visit(link, target, info.Mode())
}

func contains(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// isROOTName also accepts x.root.1, as ATLAS's grid jobs name their outputs.
func isROOTName(name string) bool {
	return strings.HasSuffix(name, ".root") || strings.HasSuffix(strings.TrimRight(name, "0123456789"), ".root.")
}

// hasROOTHeader looks past the magic bytes, with which a list of root:// URLs starts too.
// No text has the zero bytes of a small offset after them.
func hasROOTHeader(path string) (bool, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) { // removed since its directory was read
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer f.Close()
	var header struct {
		Magic          [4]byte
		Version, Begin int32 // Begin is the offset of the first record
	}
	err = binary.Read(f, binary.BigEndian, &header)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return false, nil
	}
	return string(header.Magic[:]) == "root" && 0 < header.Begin && header.Begin <= 1<<16, err
}
