package convert

import (
	"path"
	"slices"
	"strings"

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

func (t *tree) name() string { return path.Base(t.path()) }

func (t *tree) isBookkeeping() bool {
	name := strings.ReplaceAll(strings.ToLower(t.name()), "_", "")
	return slices.Contains(cmsBookkeepingNames, t.path()) ||
		slices.Contains([]string{"meta", "run", "runs", "config"}, name) ||
		slices.ContainsFunc(bookkeepingWords, func(word string) bool { return strings.Contains(name, word) }) ||
		slices.ContainsFunc(t.whole.Schema().Products, func(p schema.Product) bool { return slices.Contains(weightSums, p.Name) })
}

// assignRoles finds the event trees among those that are chosen, and the trees whose rows go with their events.
func (s Selection) assignRoles(trees []*tree) {
	hasName := func(names []string) func(*tree) bool {
		return func(t *tree) bool { return slices.Contains(names, t.name()) }
	}
	anyTree := func(t *tree) bool { return len(s.Trees) > 0 || !slices.Contains(cmsBookkeepingNames, t.path()) }
	markEvents(trees, hasName(eventTreeNames), func(t *tree) bool { return !t.isBookkeeping() }, anyTree)
	groupFriends(trees)
	for _, t := range trees {
		t.followsEvents = slices.ContainsFunc(t.group, func(member *tree) bool { return member.hasEvents })
	}
	// In an output of the first revision, --keep, --pad and --set have shaped more trees, and have to go on doing so.
	if s.firstRevision {
		markEvents(trees, hasName([]string{"Events", "events", "CollectionTree"}), anyTree)
	}
}

// markEvents applies the first test that some tree passes.
func markEvents(trees []*tree, tests ...func(*tree) bool) {
	for _, isEventTree := range tests {
		for _, t := range trees {
			t.hasEvents = isEventTree(t)
		}
		if slices.ContainsFunc(trees, isEventTree) {
			return
		}
	}
}

// groupFriends gives each tree its group. A tree comes before the friends that it names.
func groupFriends(trees []*tree) {
	byPath := map[string]*tree{}
	for _, t := range trees {
		t.group = []*tree{t}
		byPath[t.path()] = t
	}
	for _, t := range trees {
		for _, name := range rootio.Friends(t.whole) {
			friend := byPath[path.Join(path.Dir(t.path()), name)]
			if friend == nil {
				friend = byPath[strings.TrimPrefix(name, "/")]
			}
			if friend != nil && !rootio.HasIndex(friend.whole) {
				joinGroups(t, friend)
			}
		}
		if !t.hasEvents || !slices.Contains(eventTreeNames, t.name()) {
			continue
		}
		for _, name := range companionNames {
			if companion := byPath[name]; companion != nil && companion.whole.Schema().Entries == t.whole.Schema().Entries {
				joinGroups(t, companion)
			}
		}
	}
}

func joinGroups(a, b *tree) {
	if a.group[0] == b.group[0] {
		return
	}
	group := slices.Concat(a.group, b.group)
	for _, member := range group {
		member.group = group
	}
}
