package convert

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/rootio"
)

// chosen is what a Selection leaves of a file.
type chosen struct {
	trees   []*tree
	objects []*object
	// skipped are the keys that are not converted.
	skipped []SkippedKey
	misses  []miss
}

// SkippedKey is something in a ROOT file that the output does not hold.
type SkippedKey struct {
	Path   string `json:"path"`
	Class  string `json:"class"`
	Reason string `json:"reason"`
}

// open opens a ROOT file or a conversion, which the caller closes, and applies the selection to it.
func (s Selection) open(ctx context.Context, name string) (*input, *chosen, error) {
	in, err := openEither(ctx, name, s.Recover)
	if err != nil {
		return nil, nil, err
	}
	c, err := s.choose(in)
	if err != nil {
		defer in.Close()
		return nil, nil, in.conclude(err)
	}
	return in, c, nil
}

// choose applies a selection to one file, in which each glob has to match.
func (s Selection) choose(in *input) (*chosen, error) {
	c, err := s.chooseLoosely(in)
	if err != nil {
		return nil, err
	}
	if len(c.misses) > 0 {
		return nil, aboutFile(in.name, c.misses[0])
	}
	most := int64(0)
	for _, t := range c.trees {
		if t.followsEvents && s.Entries != nil {
			t.entries, most = *s.Entries, max(most, t.whole.Schema().Entries)
		}
	}
	if err := s.checkEntries(most); err != nil {
		return nil, aboutFile(in.name, err)
	}
	return c, nil
}

// chooseLoosely chooses keys and products, and notes the globs that match none. They may match in another file.
func (s Selection) chooseLoosely(in *input) (*chosen, error) {
	keys, misses := s.chooseKeys(in.keys)
	c := &chosen{misses: misses}
	for i, k := range in.keys {
		if !keys[i] {
			c.skipped = append(c.skipped, SkippedKey{k.path, k.class, "not selected"})
		} else if err := c.add(i, k); err != nil {
			return nil, in.about(err)
		}
		c.skipOlderCycles(k)
	}
	s.assignRoles(c.trees)
	c.misses = append(c.misses, s.chooseProducts(c.trees)...)
	return c, nil
}

func (s Selection) chooseKeys(keys []key) ([]bool, []miss) {
	selected := slices.Repeat([]bool{len(s.Trees) == 0}, len(keys))
	paths := make([]string, len(keys))
	for i, k := range keys {
		paths[i] = k.path
	}
	return selected, matchAll("--tree", s.Trees, paths, func(pattern string) bool {
		found := match(pattern, paths)
		for _, i := range found {
			selected[i] = true
		}
		return len(found) > 0
	})
}

func (c *chosen) add(index int, k key) error {
	switch {
	case k.openTree != nil:
		source, err := k.openTree()
		if err != nil {
			return err
		}
		c.skipped = append(c.skipped, skippedKeys(rootio.Attachments(source))...)
		c.trees = append(c.trees, &tree{key: index, whole: source, entries: events.All})
	case k.readObject != nil:
		c.objects = append(c.objects, &object{Key: index, Path: k.names, Class: k.class, Title: k.title, Bytes: k.bytes})
	default:
		c.skipped = append(c.skipped, SkippedKey{k.path, k.class, cmp.Or(k.unreadable, "root2h5 does not convert this class")})
	}
	return nil
}

func skippedKeys(attached []*rootio.Key) []SkippedKey {
	return mapped(attached, func(a *rootio.Key) SkippedKey { return SkippedKey{a.String(), a.Class, a.Unreadable} })
}

func (c *chosen) skipOlderCycles(k key) {
	reason := "an older cycle"
	if k.openTree != nil {
		reason += ", which usually is an automatic save of the same entries"
	}
	for _, cycle := range slices.Sorted(slices.Values(k.olderCycles)) {
		c.skipped = append(c.skipped, SkippedKey{fmt.Sprintf("%s;%d", k.path, cycle), k.class, reason})
	}
}

func (s Selection) chooseProducts(trees []*tree) []miss {
	var all productList[*tree]
	for _, t := range trees {
		for i, p := range t.whole.Schema().Products {
			all.add(t, i, p.Name)
		}
	}
	kept := map[int]bool{}
	dropped := map[int]bool{}
	narrowed := map[*tree]bool{}
	misses := matchAll("--keep", s.Keep, all.names, func(pattern string) bool {
		found := all.match(pattern)
		if isEvent := func(i int) bool { return all.trees[i].hasEvents }; slices.ContainsFunc(found, isEvent) {
			found = slices.DeleteFunc(found, func(i int) bool { return !isEvent(i) })
		}
		for _, i := range found {
			kept[i] = true
			narrowed[all.trees[i]] = true
		}
		return len(found) > 0
	})
	misses = append(misses, all.each("--drop", s.Drop, func(i int) { dropped[i] = true })...)
	for i, t := range all.trees {
		if whole := !narrowed[t] && (len(s.Keep) == 0 || !t.hasEvents); (whole || kept[i]) && !dropped[i] {
			t.products = append(t.products, all.indices[i])
		}
	}
	return misses
}

// checkEntries checks the range against the length of the longest event tree.
func (s Selection) checkEntries(most int64) error {
	switch e := s.Entries; {
	case e == nil:
	case e.Start < 0 || e.Len() < 0:
		return fmt.Errorf("--entries %d:%d is not a range", e.Start, e.End)
	case e.Start > 0 && e.Start >= most:
		return fmt.Errorf("--entries starts at %d, and there are only %d", e.Start, most)
	}
	return nil
}
