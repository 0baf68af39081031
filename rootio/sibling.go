package rootio

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"example.org/root2h5/internal/root/rootfile"
)

// After TBranch::SetFile, the baskets of a branch lie in another file: a sibling. The branch still gives their
// positions, so nothing but the baskets is read from a sibling.

// siblings are the other files that have been opened for one file.
type siblings struct {
	mu     sync.Mutex // guards byName
	byName map[string]*File
}

// sibling returns the file that a branch names. The name comes from the file and could lead anywhere,
// so only its last element counts. The error matches fs.ErrNotExist if there is no such file.
func (f *File) sibling(path string) (*File, error) {
	name := path[strings.LastIndexAny(path, `/\:`)+1:]
	if f.options.OpenSibling == nil || name == "" || name == "." || name == ".." || strings.Contains(name, "\x00") {
		return nil, fs.ErrNotExist
	}
	f.siblings.mu.Lock()
	defer f.siblings.mu.Unlock()
	if sibling := f.siblings.byName[name]; sibling != nil {
		return sibling, nil
	}
	r, size, err := f.options.OpenSibling(name)
	if err != nil {
		return nil, err
	}
	sibling := &File{bytes: rootfile.File{Reader: r, Size: size, Name: name}}
	f.siblings.byName[name] = sibling
	return sibling, nil
}

// hasBasket reports whether a basket of a branch is at its position in this file. Only a failed read is an error.
func (f *File) hasBasket(b *branch, l *basketLocation) (bool, error) {
	if l.at < 0 || l.at >= f.bytes.Size {
		return false, nil
	}
	key, _, err := f.keyAt(l.at)
	if rootfile.IsReadError(err) {
		return false, err
	}
	return err == nil && key.name == b.name, nil
}

// holderOf returns the file that holds a basket. A branch may name another file although the basket is in this one,
// as after hadd.
func (f *File) holderOf(b *branch, l *basketLocation) (*File, error) {
	if b.elsewhere == "" || l.embedded != nil {
		return f, nil
	}
	if isHere, err := f.hasBasket(b, l); isHere || err != nil {
		return f, err
	}
	sibling, err := f.sibling(b.elsewhere)
	if err != nil {
		return nil, &siblingError{b.elsewhere, err}
	}
	isThere, err := sibling.hasBasket(b, l)
	if err == nil && !isThere {
		err = errors.New("the file of that name does not hold them")
	}
	if err != nil {
		return nil, &siblingError{b.elsewhere, err}
	}
	return sibling, nil
}

// siblingError is a failure to get a basket from another file. It does not mean that this file is damaged.
type siblingError struct {
	name  string
	cause error
}

func (e *siblingError) Error() string {
	return fmt.Sprintf("its baskets are in another file, %s: %v", e.name, e.cause)
}

func (e *siblingError) Unwrap() []error { return []error{errors.ErrUnsupported, e.cause} }

// isAbsent reports whether a branch's baskets are in a file that does not exist. Other failures show when it is read.
func (f *File) isAbsent(b *branch) bool {
	if b.elsewhere == "" {
		return false
	}
	for i := range slices.Backward(b.baskets) {
		if l := &b.baskets[i]; l.embedded == nil {
			_, err := f.holderOf(b, l)
			return errors.Is(err, fs.ErrNotExist)
		}
	}
	return false
}

// withoutAbsent removes the top-level branches that have baskets in an absent file, and returns a key for each.
func (f *File) withoutAbsent(tree *Key, branches []*branch) (kept []*branch, absent []*Key) {
	for _, top := range branches {
		if br := f.firstAbsent(top); br != nil {
			absent = append(absent, &Key{
				Path: append(slices.Clip(tree.Path), top.name), Class: top.kind,
				Unreadable: "its baskets are in " + br.elsewhere + ", which is not beside this file",
			})
		} else {
			kept = append(kept, top)
		}
	}
	return kept, absent
}

func (f *File) firstAbsent(top *branch) *branch {
	for br := range top.all() {
		if f.isAbsent(br) {
			return br
		}
	}
	return nil
}
