package rntuple

import (
	"bytes"

	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/rootfile"
)

// setLink is a footer's link to an attribute set, which is an RNTuple without a key ("Linked Attribute Sets").
type setLink struct {
	name   string
	anchor link
}

// LinkedSet is an attribute set of an RNTuple.
type LinkedSet struct {
	Name string
	// Anchor is for [Open]. Err says why that would fail, if it would.
	Anchor []byte
	Err    error
}

// LinkedSets returns the attribute sets of an RNTuple. It returns none if the RNTuple cannot be opened.
func LinkedSets(file rootfile.File, anchorRecord []byte) (sets []LinkedSet) {
	a, err := parseAnchor(anchorRecord)
	if err != nil {
		return nil
	}
	s := &storage{File: file, maxKeySize: a.maxKeySize}
	d, err := readOutline(s, a)
	if err != nil {
		return nil
	}
	for _, l := range d.attributeSets {
		anchor, err := s.load(l.anchor.locator, l.anchor.size, false)
		set := LinkedSet{Name: l.name, Anchor: bytes.Clone(anchor), Err: err}
		pool.Bytes.Put(anchor)
		if err == nil {
			_, set.Err = Open(file, []string{l.name}, set.Anchor, Options{Unsettled: true})
		}
		sets = append(sets, set)
	}
	return sets
}
