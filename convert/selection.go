package convert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/rootio"
)

// chosen is what a Selection leaves of a file.
type chosen struct {
	trees   []*tree
	objects []*events.Object
	// skipped are the keys that are not converted.
	skipped []SkippedKey
}

// SkippedKey is something in a ROOT file that the output does not hold.
type SkippedKey struct {
	Path   string `json:"path"`
	Class  string `json:"class"`
	Reason string `json:"reason"`
}

var eventTreeNames = []string{"Events", "events", "CollectionTree"}

func (s Selection) choose(in *input) (*chosen, error) {
	keys, err := s.chooseKeys(in.keys)
	if err != nil {
		return nil, aboutFile(in.name, err)
	}
	c := &chosen{}
	for i, k := range in.keys {
		if !keys[i] {
			c.skipped = append(c.skipped, SkippedKey{k.path, k.class, "not selected"})
		} else if err := c.add(k); err != nil {
			return nil, in.about(err)
		}
	}
	if !slices.ContainsFunc(c.trees, func(t *tree) bool { return t.hasEvents }) {
		for _, t := range c.trees {
			t.hasEvents = true
		}
	}
	if err = s.chooseProducts(c.trees); err == nil {
		err = s.chooseEntries(c.trees)
	}
	if err != nil {
		return nil, aboutFile(in.name, err)
	}
	return c, nil
}

func (s Selection) chooseKeys(keys []key) ([]bool, error) {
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

func (c *chosen) add(k key) error {
	switch {
	case k.openTree != nil:
		source, err := k.openTree()
		if err != nil {
			return err
		}
		for _, a := range rootio.Attachments(source) {
			c.skipped = append(c.skipped, SkippedKey{a.String(), a.Class, a.Unreadable})
		}
		path := source.Schema().Path
		c.trees = append(c.trees, &tree{
			whole: source, entries: events.All, hasEvents: slices.Contains(eventTreeNames, path[len(path)-1]),
		})
	case k.readObject != nil:
		object, err := k.readObject()
		if cause, ok := errors.AsType[*rootio.UnsupportedError](err); ok {
			c.skipped = append(c.skipped, SkippedKey{k.path, k.class, cause.Reason})
			return nil
		}
		c.objects = append(c.objects, object)
		return err
	default:
		c.skipped = append(c.skipped, SkippedKey{k.path, k.class, cmp.Or(k.unreadable, "root2h5 does not convert this class")})
	}
	return nil
}

// productList has the products of all trees, one tree after another.
type productList struct {
	trees        []*tree
	indices      []int
	names, paths []string
}

func listProducts(trees []*tree) (all productList) {
	for _, t := range trees {
		s := t.whole.Schema()
		for i, p := range s.Products {
			all.trees, all.indices = append(all.trees, t), append(all.indices, i)
			all.names, all.paths = append(all.names, p.Name), append(all.paths, pathOf(s.Path)+"/"+p.Name)
		}
	}
	return all
}

// match tries a pattern on the products' names, and then on their paths.
func (all productList) match(pattern string) []int {
	if found := match(pattern, all.names); len(found) > 0 {
		return found
	}
	return match(pattern, all.paths)
}

func (s Selection) chooseProducts(trees []*tree) error {
	all := listProducts(trees)
	kept, dropped, narrowed := map[int]bool{}, map[int]bool{}, map[*tree]bool{}
	err := matchAll("--keep", s.Keep, all.names, func(pattern string) bool {
		found := all.match(pattern)
		if isEvent := func(i int) bool { return all.trees[i].hasEvents }; slices.ContainsFunc(found, isEvent) {
			found = slices.DeleteFunc(found, func(i int) bool { return !isEvent(i) })
		}
		for _, i := range found {
			kept[i], narrowed[all.trees[i]] = true, true
		}
		return len(found) > 0
	})
	if err != nil {
		return err
	}
	err = matchAll("--drop", s.Drop, all.names, func(pattern string) bool {
		found := all.match(pattern)
		for _, i := range found {
			dropped[i] = true
		}
		return len(found) > 0
	})
	for i, t := range all.trees {
		if whole := !narrowed[t] && (len(s.Keep) == 0 || !t.hasEvents); (whole || kept[i]) && !dropped[i] {
			t.products = append(t.products, all.indices[i])
		}
	}
	return err
}

func (s Selection) chooseEntries(trees []*tree) error {
	if s.Entries == nil {
		return nil
	}
	if s.Entries.Start < 0 || s.Entries.Len() < 0 {
		return fmt.Errorf("--entries %d:%d is not a range", s.Entries.Start, s.Entries.End)
	}
	most := int64(0)
	for _, t := range trees {
		if t.hasEvents {
			t.entries, most = *s.Entries, max(most, t.whole.Schema().Entries)
		}
	}
	if s.Entries.Start > 0 && s.Entries.Start >= most {
		return fmt.Errorf("--entries starts at %d, and there are only %d", s.Entries.Start, most)
	}
	return nil
}
