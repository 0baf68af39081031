package input

import (
	"path"
	"slices"
	"strings"

	"example.org/root2h5/internal/root/edm"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

var (
	eventTreeNames = []string{"Events", "events", "CollectionTree", "EventData"}
	// companionNames are the trees in which ATLAS, art and early CMSSW keep a row for each event, with no link to say so.
	companionNames = []string{"POOLContainer", "POOLCollectionTree", "DataHeader", "EventTag", "EventMetaData", "EventHistory"}
	// cmsBookkeepingNames are not taken for event trees even in a file that has no others.
	cmsBookkeepingNames = []string{"Runs", "LuminosityBlocks", "MetaData", "ParameterSets", "Parentage"}
	// bookkeepingWords mark the name of a tree that describes the job or the sample, in any case and without underscores.
	bookkeepingWords = []string{"sumw", "sumofw", "cutflow", "bookkeep", "metadata", "provenance", "analysistracking"}
	// weightSums are the products in which CMS and ATLAS keep a sample's sum of weights.
	weightSums = []string{"genEventSumw", "totalEventsWeighted"}
)

func (t *Tree) name() string { return path.Base(t.Path()) }

func (t *Tree) isSideTree() bool { return IsSideTree(t.Whole.Schema().Path) }

// IsSideTree reports whether a tree is an older cycle or an attribute set. It holds no events, and any input may lack it.
func IsSideTree(path []string) bool { return rootio.IsSideTree(path) }

func (t *Tree) isBookkeeping() bool {
	name := strings.ReplaceAll(strings.ToLower(t.name()), "_", "")
	return slices.Contains(cmsBookkeepingNames, t.Path()) || t.isSideTree() ||
		slices.Contains([]string{"meta", "run", "runs", "config"}, name) ||
		slices.ContainsFunc(bookkeepingWords, func(word string) bool { return strings.Contains(name, word) }) ||
		slices.ContainsFunc(t.Whole.Schema().Products, func(p schema.Product) bool { return slices.Contains(weightSums, p.Name) })
}

// assignRoles finds the event trees among those that are chosen, and the trees whose rows go with their events.
func (s Selection) assignRoles(trees []*Tree, friends []string, firstRevision bool) {
	hasName := func(names []string) func(*Tree) bool {
		return func(t *Tree) bool { return slices.Contains(names, t.name()) }
	}
	anyTree := func(t *Tree) bool { return len(s.Trees) > 0 || !slices.Contains(cmsBookkeepingNames, t.Path()) }
	isNamedForEvents := func(t *Tree) bool { return hasName(eventTreeNames)(t) && !t.isSideTree() }
	markEvents(trees, isNamedForEvents, func(t *Tree) bool { return !t.isBookkeeping() }, anyTree)
	groupFriends(trees)
	groupRecordedFriends(trees, friends)
	for _, t := range trees {
		t.FollowsEvents = slices.ContainsFunc(t.Group, func(member *Tree) bool { return member.HasEvents })
	}
	// In an output of the first revision, the options for products have shaped more trees, and have to go on doing so.
	if firstRevision {
		markEvents(trees, hasName([]string{"Events", "events", "CollectionTree"}), anyTree)
	}
}

// markEvents applies the first test that some tree passes.
func markEvents(trees []*Tree, tests ...func(*Tree) bool) {
	for _, isEventTree := range tests {
		for _, t := range trees {
			t.HasEvents = isEventTree(t)
		}
		if slices.ContainsFunc(trees, isEventTree) {
			return
		}
	}
}

// groupFriends gives each tree its group. A tree comes before the friends that it names.
func groupFriends(trees []*Tree) {
	byPath := map[string]*Tree{}
	for _, t := range trees {
		t.Group = []*Tree{t}
		byPath[t.Path()] = t
	}
	for _, t := range trees {
		if t.isSideTree() {
			continue // its friends are those of another time
		}
		for _, name := range rootio.Friends(edm.Unwrap(t.Whole)) {
			friend := byPath[path.Join(path.Dir(t.Path()), name)]
			if friend == nil {
				friend = byPath[strings.TrimPrefix(name, "/")]
			}
			if friend != nil && !rootio.HasIndex(edm.Unwrap(friend.Whole)) {
				joinGroups(t, friend)
			}
		}
		if !t.HasEvents || !slices.Contains(eventTreeNames, t.name()) {
			continue
		}
		for _, name := range companionNames {
			if companion := byPath[name]; companion != nil && companion.Whole.Schema().Entries == t.Whole.Schema().Entries {
				joinGroups(t, companion)
			}
		}
	}
}

func joinGroups(a, b *Tree) {
	if a.Group[0] == b.Group[0] {
		return
	}
	group := slices.Concat(a.Group, b.Group)
	for _, member := range group {
		member.Group = group
	}
}

// groupRecordedFriends joins the trees of a conversion that were friends in its inputs, and still have equal lengths.
func groupRecordedFriends(trees []*Tree, friends []string) {
	byLength := map[int64]*Tree{}
	for _, t := range trees {
		if !slices.Contains(friends, t.Path()) {
			continue
		}
		entries := t.Whole.Schema().Entries
		if byLength[entries] == nil {
			byLength[entries] = t
		}
		joinGroups(byLength[entries], t)
	}
}

// IsCMSBookkeeping reports whether a tree's path is one that never holds events.
func IsCMSBookkeeping(path string) bool { return slices.Contains(cmsBookkeepingNames, path) }
