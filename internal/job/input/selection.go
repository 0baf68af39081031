package input

import (
	"cmp"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/root/edm"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/rootio"
)

// Selection says which part of a file a job is about. convert.Selection describes the fields.
type Selection struct {
	Trees    []string      `json:"trees,omitempty"`
	Keep     []string      `json:"keep,omitempty"`
	Drop     []string      `json:"drop,omitempty"`
	Entries  *events.Range `json:"entries,omitempty"`
	Recover  bool          `json:"recover,omitempty"`
	Triggers bool          `json:"triggers,omitempty"`
	// StreamersFrom may hold credentials. A record has it without them, in its Reading.
	StreamersFrom []string `json:"-"`
}

// The options of a Selection that have globs, as messages name them.
const (
	TreesOption = "Options.Trees"
	KeepOption  = recipe.KeepOption
	DropOption  = recipe.DropOption
)

// Chosen is what a Selection leaves of a file.
type Chosen struct {
	// Trees have all their entries, since Selection.Entries counts through all the inputs of a job. They have no products
	// yet, since the globs for those apply to what a recipe makes of a tree.
	Trees   []*Tree
	Objects []*Object
	// Skipped are the keys that are not converted.
	Skipped []SkippedKey
	// Misses are the globs that match nothing. They may match in another file.
	Misses []spelling.NoMatchError
}

// Choose opens the chosen trees of a file, and lists its chosen objects. With firstRevision, it finds the event trees
// by the rules of the first release.
func (s Selection) Choose(f *File, firstRevision bool) (*Chosen, error) {
	selected, misses := s.chooseKeys(f.Keys)
	c := &Chosen{Misses: misses}
	for i, k := range f.Keys {
		if !selected[i] {
			c.skip(k, "not selected")
		} else if err := c.add(f, i); err != nil {
			return nil, f.About(err)
		}
		c.skipOlderCycles(k)
	}
	s.assignRoles(c.Trees, f.Friends, firstRevision)
	return c, nil
}

// ChooseObjects returns the chosen objects of a file by [PathKey], and opens no tree.
func (s Selection) ChooseObjects(f *File) map[string]*Object {
	objects := map[string]*Object{}
	selected, _ := s.chooseKeys(f.Keys)
	for i, k := range f.Keys {
		if selected[i] && k.readObject != nil {
			objects[PathKey(k.Path)] = f.object(i)
		}
	}
	return objects
}

func (s Selection) chooseKeys(keys []Key) ([]bool, []spelling.NoMatchError) {
	selected := slices.Repeat([]bool{len(s.Trees) == 0}, len(keys))
	paths := job.Map(keys, func(k Key) string { return JoinPath(k.Path) })
	misses := spelling.MatchAll(TreesOption, s.Trees, paths, func(pattern string) bool {
		found := spelling.Match(pattern, paths)
		for _, i := range found {
			selected[i] = true
		}
		return len(found) > 0
	})
	return selected, misses
}

func (c *Chosen) add(f *File, index int) error {
	switch k := f.Keys[index]; {
	case k.OpenTree != nil:
		source, err := k.OpenTree()
		if err != nil {
			return err
		}
		c.Skipped = append(c.Skipped, skipAttachments(rootio.Attachments(edm.Unwrap(source)))...)
		c.Trees = append(c.Trees, &Tree{Key: index, Whole: source, Entries: events.All})
	case k.readObject != nil:
		c.Objects = append(c.Objects, f.object(index))
	default:
		c.skip(k, cmp.Or(k.unreadable, "root2h5 does not convert this class"))
	}
	return nil
}

func (c *Chosen) skip(k Key, reason string) {
	c.Skipped = append(c.Skipped, SkippedKey{JoinPath(k.Path), k.Class, reason})
}

func (c *Chosen) skipOlderCycles(k Key) {
	reason := "an older cycle"
	if k.OpenTree != nil {
		reason += ", which usually is an automatic save of the same entries"
	}
	for _, cycle := range slices.Sorted(slices.Values(k.olderCycles)) {
		c.Skipped = append(c.Skipped, SkippedKey{fmt.Sprintf("%s;%d", JoinPath(k.Path), cycle), k.Class, reason})
	}
}

// ChooseProducts sets the Products of some trees, and returns the globs that match nothing.
func (s Selection) ChooseProducts(trees []*Tree) []spelling.NoMatchError {
	type product struct {
		tree          *Tree
		index         int
		kept, dropped bool
	}
	var all spelling.Products[product]
	for _, t := range trees {
		path := t.Path()
		for i, p := range t.Offered() {
			all.Add(path, p.Name, product{tree: t, index: i})
		}
	}
	isOfEvents := func(i int) bool { return all.Items[i].tree.HasEvents }
	narrowed := map[*Tree]bool{}
	misses := spelling.MatchAll(KeepOption, s.Keep, all.Names, func(pattern string) bool {
		found := all.Match(pattern)
		// A glob is meant for the other trees only if it matches nothing in the event trees.
		if slices.ContainsFunc(found, isOfEvents) {
			found = slices.DeleteFunc(found, func(i int) bool { return !isOfEvents(i) })
		}
		for _, i := range found {
			all.Items[i].kept = true
			narrowed[all.Items[i].tree] = true
		}
		return len(found) > 0
	})
	isTrigger := func(p product) bool { return IsTrigger(p.tree.Whole.Schema().Products[p.index]) }
	if s.keepsAllTriggers(slices.ContainsFunc(all.Items, func(p product) bool { return p.kept && isTrigger(p) }), misses) {
		for i, p := range all.Items {
			all.Items[i].kept = p.kept || isTrigger(p)
		}
	}
	misses = append(misses, s.missTriggers(trees)...)
	misses = append(misses, all.Each(DropOption, s.Drop, func(i int) { all.Items[i].dropped = true })...)
	for _, p := range all.Items {
		isWhole := !narrowed[p.tree] && (len(s.Keep) == 0 || !p.tree.HasEvents)
		if (isWhole || p.kept) && !p.dropped {
			p.tree.Products = append(p.tree.Products, p.index)
		}
	}
	return misses
}

// WouldChoose reports whether the selection takes a product, if a tree has it.
func (s Selection) WouldChoose(tree, product string, hasEvents bool) bool {
	var one spelling.Products[struct{}]
	one.Add(tree, product, struct{}{})
	chosen := len(s.Keep) == 0 || !hasEvents
	one.Each(KeepOption, s.Keep, func(int) { chosen = true })
	one.Each(DropOption, s.Drop, func(int) { chosen = false })
	return chosen
}

// CheckEntries checks the range against the length of the longest event tree.
func (s Selection) CheckEntries(longest int64) error {
	switch e := s.Entries; {
	case e == nil:
	case e.Start < 0 || e.Len() < 0:
		return job.Errorf(job.ErrBadOption, "Options.Entries %d:%d is not a range", e.Start, e.End)
	case e.Start > 0 && e.Start >= longest:
		return job.Errorf(job.ErrBadOption, "Options.Entries starts at %d, and there are only %d", e.Start, longest)
	}
	return nil
}
