package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	keys, sources, err := s.openTrees(f)
	if err != nil {
		return nil, err
	}
	selected, misses := s.chooseKeys(keys)
	c := &Chosen{Misses: misses}
	for i := range keys {
		switch k := &keys[i]; {
		case !selected[i]:
			c.skip(*k, "not selected")
		case k.OpenTree != nil:
			c.Skipped = append(c.Skipped, f.lostParts(sources[i])...)
			c.Trees = append(c.Trees, &Tree{Key: i, Whole: sources[i], Entries: events.All})
		case k.readObject != nil:
			c.Objects = append(c.Objects, k.object())
		default:
			c.skip(*k, cmp.Or(k.unreadable, "root2h5 does not convert this class"))
		}
		c.skipOlderCycles(keys[i])
	}
	s.assignRoles(c.Trees, f.Friends, firstRevision)
	return c, nil
}

// openTrees opens the trees that are chosen, or whose attached objects are asked for by name. It returns them by key,
// with the file's keys and then those of the attached objects.
func (s Selection) openTrees(f *File) ([]Key, map[int]events.Source, error) {
	keys := slices.Clip(f.Keys)
	sources := map[int]events.Source{}
	selected, _ := s.chooseKeys(f.Keys)
	for i, k := range f.Keys {
		namesAttached := func(glob string) bool { return strings.Contains(glob, JoinPath(k.Path)+"@") }
		if k.OpenTree == nil || !selected[i] && !slices.ContainsFunc(s.Trees, namesAttached) {
			continue
		}
		source, err := k.OpenTree()
		if err != nil {
			return nil, nil, f.About(err)
		}
		sources[i] = source
		for _, attached := range rootio.AttachedObjects(edm.Unwrap(source)) {
			key := f.rootKey(attached)
			key.isAttached = true
			keys = append(keys, key)
		}
	}
	return keys, sources, nil
}

// lostParts returns what a tree has that is not converted.
func (f *File) lostParts(tree events.Source) []SkippedKey {
	lost := rootio.Attachments(edm.Unwrap(tree))
	if !f.firstRevision {
		// An RNTuple's attribute sets are among the keys.
		lost = slices.DeleteFunc(slices.Clone(lost), func(k *rootio.Key) bool { return k.Class == "ROOT::RNTuple" })
	}
	return skipAttachments(lost)
}

// ChooseObjects returns the chosen objects of a file by [PathKey]. It opens trees only if their attached objects are wanted too.
func (s Selection) ChooseObjects(f *File, withAttached bool) (objects map[string]*Object, err error) {
	keys := f.Keys
	if withAttached {
		keys, _, err = s.openTrees(f)
		if err != nil {
			return nil, err
		}
	}
	objects = map[string]*Object{}
	selected, _ := s.chooseKeys(keys)
	for i := range keys {
		if selected[i] && keys[i].readObject != nil {
			objects[PathKey(keys[i].Path)] = keys[i].object()
		}
	}
	return objects, nil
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

// OmitSideTrees skips the trees that are older cycles or attribute sets.
func (c *Chosen) OmitSideTrees() {
	for _, t := range c.Trees {
		if t.isSideTree() {
			c.Skipped = append(c.Skipped, SkippedKey{t.Path(), "tree", "older cycles and attribute sets are not exported"})
		}
	}
	c.Trees = slices.DeleteFunc(c.Trees, (*Tree).isSideTree)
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
