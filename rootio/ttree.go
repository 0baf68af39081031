package rootio

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// ttree is a TTree as a source of events.
type ttree struct {
	file     *File
	key      *Key
	catalog  *wire.Catalog
	schema   *schema.Tree
	products []*product
	tally    wire.Tally
	// attached is what the tree holds besides its branches.
	attached []*Key
	// objects has the same in a form that can be read, if the key keeps all. attached then has only what is lost.
	objects  []*Key
	hasIndex bool
	friends  []string
	// unequalLengths has the names of the counters whose arrays turned out not to agree with each other.
	unequalLengths sync.Map
	// settledOnce says that Settle has already taken its quick look.
	settledOnce bool
}

// IsTree reports whether a key holds a TTree, or an object of a class derived from it, or an RNTuple.
func (f *File) IsTree(key *Key) bool {
	if key.Unreadable != "" || key.read != nil {
		return false
	}
	catalog, err := f.catalog()
	if err != nil {
		catalog = wire.NewCatalog() // the error shows when the object is read
	}
	// A chain only names the files that hold its trees.
	return key.isRNTuple() || catalog.Derives(key.Class, "TTree") && !catalog.Derives(key.Class, "TChain")
}

// Tree opens the tree of a key for which IsTree holds. Unless [Options.Unsettled] is set, it reads as many entries as
// it needs to settle the types: see the package's description.
func (f *File) Tree(key *Key) (t events.Source, err error) {
	if key.isRNTuple() {
		t, err = f.openRNTuple(key)
	} else {
		t, err = f.openTTree(key)
	}
	if err != nil {
		return nil, f.bytes.Wrap(fmt.Errorf("%s: %w", key, f.explainAge(err)))
	}
	return events.NewGuard(t, t.(events.Settler)), nil
}

// unguarded returns the TTree or RNTuple behind a source that [File.Tree] returned.
func unguarded(tree events.Source) events.Source {
	if guard, ok := tree.(*events.Guard); ok {
		return guard.Unwrap()
	}
	return tree
}

func (f *File) openTTree(key *Key) (*ttree, error) {
	object, err := f.decode(key)
	if err != nil {
		return nil, err
	}
	entries := max(0, object.Get("fEntries").Int())
	branches, err := f.parseBranches(object)
	if err != nil {
		return nil, err
	}
	var absent []*Key
	if !f.options.FirstRevision {
		branches, absent = f.withoutAbsent(key, branches)
	}
	isRecovered := f.Recovered && key.collection == nil
	if isRecovered {
		entries = f.recoverTree(key, branches, entries)
	}
	t := &ttree{file: f, key: key, schema: &schema.Tree{Path: key.Path, Title: key.Title, Entries: entries}}
	if key.keepsAll {
		t.objects = f.attachedObjects(key, object)
	} else {
		t.attached = parseAttachments(object, key.Path)
	}
	t.hasIndex = object.Has("fTreeIndex") && !object.Get("fTreeIndex").Deref().IsNull()
	t.attached = append(t.attached, absent...)
	if isRecovered {
		t.attached = append(t.attached, f.lostBranches(key, branches)...)
	}
	t.friends = parseFriends(object)
	if len(t.objects) == 0 && !hasEmbeddedBaskets(branches) { // both may lie in the object's memory
		object.Release()
	}
	t.catalog, _ = f.catalog() // decode has succeeded with it
	for _, br := range branches {
		p := &product{branch: br, firstRevision: f.options.FirstRevision}
		if err := t.compile(p); err != nil {
			return nil, fmt.Errorf("%s: %w", br.name, err)
		}
		t.products = append(t.products, p)
	}
	if err := t.publish(); err != nil || f.options.Unsettled {
		return t, err
	}
	return t, t.settleAtOpen()
}

func hasEmbeddedBaskets(branches []*branch) bool {
	for _, top := range branches {
		for br := range top.all() {
			if slices.ContainsFunc(br.baskets, func(l basketLocation) bool { return l.embedded != nil }) {
				return true
			}
		}
	}
	return false
}

// rowsOf returns the number of rows of a top-level branch. A late one has at least as many as its tree.
func rowsOf(top *branch, treeEntries int64) (int64, error) {
	var rows, mostStored int64
	for br := range top.all() {
		filled := br.filled()
		rows = max(rows, filled.end())
		mostStored = max(mostStored, filled.len())
	}
	// Rows without values cost the file nothing, so only the tree's own count can vouch for them.
	if rows-mostStored > treeEntries {
		return 0, fmt.Errorf("it skips %d entries, and its tree has only %d", rows-mostStored, treeEntries)
	}
	if top.isLate() {
		return max(rows, treeEntries), nil
	}
	return rows, nil
}

func (t *ttree) compile(p *product) error {
	rows, err := rowsOf(p.branch, t.schema.Entries)
	if err != nil {
		return err
	}
	return t.tally.Update(&p.members, p.compile(t.catalog, rows, nil))
}

// publish makes a new schema from the products' types.
func (t *ttree) publish() error {
	s := *t.schema
	s.Products = make([]schema.Product, len(t.products))
	for i, p := range t.products {
		if _, unequal := t.unequalLengths.Load(p.Counter); unequal || p.Entries != s.Entries {
			p.Counter = ""
		}
		s.Products[i] = p.Product
	}
	t.schema = &s
	return s.Validate()
}

func (t *ttree) Schema() *schema.Tree { return t.schema }

func (t *ttree) Streams(product int) []events.Stream {
	var streams []events.Stream
	p := t.products[product]
	for br := range p.branch.all() {
		if len(br.baskets) > 0 {
			streams = append(streams, br.stream())
		}
	}
	if p.Type.Optional {
		const endBytes = 8 // which a row takes in memory even where no basket holds it
		streams = append(streams, events.Stream{{End: p.Entries, Bytes: min(p.Entries, math.MaxInt64/endBytes) * endBytes}})
	}
	return streams
}

// wrap puts the file and the tree before an error that starts with a branch's name.
func (t *ttree) wrap(err error) error { return t.file.bytes.Wrap(fmt.Errorf("%s/%w", t.key, err)) }
