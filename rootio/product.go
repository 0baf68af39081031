package rootio

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// product is a top-level branch, and the plan for reading it.
type product struct {
	schema.Product
	branch *branch
	facts  wire.Facts
	// firstRevision is that of the file's [Options].
	firstRevision bool
	// suspect is set when a reader finds that the plan does not fit the data.
	suspect atomic.Bool
	// settleThreads is how many goroutines may read the product while it is settled.
	settleThreads int
	// oneByOne keeps readers from decoding many entries at once.
	oneByOne bool
	// dependsOnData says that the class descriptions leave part of the type open, such as the classes behind pointers.
	dependsOnData bool

	// members is the product's share of the tree's tally of members.
	members int

	root   node
	slots  []*slot
	tables *wire.Tables
}

// withFacts returns a product of the same branch that is yet to be compiled, with other facts.
func (p *product) withFacts(facts wire.Facts) *product {
	return &product{branch: p.branch, facts: facts, firstRevision: p.firstRevision, oneByOne: p.oneByOne}
}

// compile makes the product's type and plan from its branches and from what the data has shown so far.
// It returns how many members that took. The assembly may be nil.
func (p *product) compile(catalog *wire.Catalog, rows int64, assembly *wire.Assembly) (members int) {
	top := p.branch
	b := &binder{catalog: catalog, facts: &p.facts, compiler: wire.NewCompiler(catalog, &p.facts), assembly: assembly}
	b.firstRevision = p.firstRevision
	b.compiler.Assemble(assembly)
	b.expected = firstEntries(rows)
	p.Product = schema.Product{Name: top.name, Title: top.title, Class: top.class, Entries: rows}
	p.Type, p.root = b.padded(top, b.branch)
	p.Type, p.tables = b.compiler.Finish(p.Type)
	_, isRaw := b.whyRaw(top)
	p.Branch = top.note(p.Type, isRaw, b.compiler.Headerless())
	p.slots = b.slots
	p.dependsOnData = b.compiler.DependsOnData()
	_, counted := p.root.(*countedNode)
	switch {
	case top.role == roleClones:
		p.Class = "TClonesArray<" + top.itemClass + ">"
	case top.class == "":
		p.Class = declareLeaves(top.leaves)
		if counted {
			p.Counter = top.leaves[0].counter.name
		}
	}
	return max(b.unrolled, b.compiler.Members())
}

func declareLeaves(leaves []*leaf) string {
	if len(leaves) == 1 {
		return leaves[0].declaration()
	}
	var text strings.Builder
	for _, l := range leaves {
		fmt.Fprintf(&text, " %s %s;", l.declaration(), l.name)
	}
	return "struct {" + text.String() + " }"
}

// binder matches the branches of one product to types and nodes.
type binder struct {
	catalog  *wire.Catalog
	facts    *wire.Facts
	compiler *wire.Compiler
	assembly *wire.Assembly
	// firstRevision keeps the members of undescribed classes opaque.
	firstRevision bool
	// expected is the entries that have the value being bound.
	expected entrySet
	slots    []*slot
	// unrolled is the weight of the members that have been looked for among the branches.
	unrolled int
}

// siteOf names the values in a branch. The branch as a whole is blamed under another name, blameSite.
func siteOf(br *branch) string    { return "#" + strconv.Itoa(br.id) }
func blameSite(br *branch) string { return "!" + strconv.Itoa(br.id) }

func (b *binder) addSlot(br *branch) *slot {
	s := &slot{index: len(b.slots), branch: br}
	b.slots = append(b.slots, s)
	return s
}

func (b *binder) slot(br *branch) *slot {
	s := b.addSlot(br)
	s.site = blameSite(br)
	return s
}

func (b *binder) decoded(br *branch, plan wire.Plan) (*schema.Type, node) {
	return plan.Type, &entriesNode{slot: b.slot(br), decoder: plan.Codec, width: plan.Width, vectors: wire.VectorsOf(plan.Codec)}
}

// raw keeps the entries of a branch as opaque bytes.
func (b *binder) raw(br *branch, reason string) (*schema.Type, node) {
	b.assembly.HasRawBranch()
	plan := wire.Rest(reason)
	if b.facts.Unwritten(blameSite(br)) {
		plan = wire.Nothing
	}
	t, n := b.decoded(br, plan)
	return t, perEntryNode{n}
}

// whyRaw returns the reason why a branch's entries must be kept as they are, if there is one.
func (b *binder) whyRaw(br *branch) (reason string, is bool) {
	if b.facts.Unwritten(blameSite(br)) {
		return br.name + " has no bytes for its values", true
	}
	how, is := b.facts.Undecodable(blameSite(br))
	if !is {
		return "", false
	}
	return fmt.Sprintf("%s is not written as the file describes it: %s", br.name, how), true
}

// isPartial reports whether a branch lacks some of the expected entries.
// A branch that only groups sub-branches does not end early itself: each sub-branch does.
func (b *binder) isPartial(br *branch) bool {
	return (br.holdsData() || br.isLate()) && !br.filled().covers(b.expected)
}

// padded binds a branch, as an optional value if it is partial.
func (b *binder) padded(br *branch, bind func(*branch) (*schema.Type, node)) (*schema.Type, node) {
	if !b.isPartial(br) {
		return bind(br)
	}
	outer := b.expected
	filled := br.filled()
	b.expected = filled
	t, n := bind(br)
	b.expected = outer
	if raw, is := n.(perEntryNode); is {
		return schema.OptionalOf(t), perEntryNode{partialNode{filled, raw.node}}
	}
	return schema.OptionalOf(t), partialNode{filled, n}
}

// branch binds a branch that stands by itself: a product, or a part of one that is not a member of a split class.
func (b *binder) branch(br *branch) (*schema.Type, node) {
	reason, isRaw := b.whyRaw(br)
	switch {
	case isRaw && len(br.children) > 0:
		return b.rawFamily(br, reason)
	case isRaw:
		return b.raw(br, reason)
	case br.kind == "TBranchElement":
		return b.element(br)
	case br.kind == "TBranchClones":
		return b.oldClones(br)
	case br.kind == "TBranchSTL":
		return b.splitPointers(br)
	case len(br.children) > 0:
		return b.folder(br)
	case len(br.leaves) == 1 && br.leaves[0].class == "TLeafObject":
		plan := b.compiler.Object(br.class, siteOf(br))
		if br.leaves[0].namesClass {
			plan.Codec = namedClass{br.class, plan.Codec}
		}
		return b.decoded(br, plan)
	}
	return b.leaves(br)
}

// rawFamily keeps the entries of a branch and of all its sub-branches as opaque bytes.
func (b *binder) rawFamily(top *branch, reason string) (*schema.Type, node) {
	var r recordBuilder
	for br := range top.all() {
		if len(br.baskets) > 0 {
			t, n := b.raw(br, reason)
			r.add(br.name, schema.OptionalOf(t), perEntryNode{partialNode{br.filled(), n}})
		}
	}
	return r.Type(top.class), r.members
}

// folder binds a branch whose sub-branches each describe themselves: a TBranchObject that is split, or a TFolder.
func (b *binder) folder(br *branch) (*schema.Type, node) {
	var r recordBuilder
	for _, child := range br.children {
		t, n := b.padded(child, b.branch)
		r.add(memberName(br, child), t, n)
	}
	if len(br.baskets) > 0 && br.kind == "TBranch" {
		t, n := b.leaves(br)
		r.add("value", t, n)
	}
	return r.Type(br.class), r.members
}

// oldClones binds a TBranchClones, whose members are each a branch of one counted leaf.
func (b *binder) oldClones(br *branch) (*schema.Type, node) {
	var r recordBuilder
	for _, child := range br.children {
		reason, isRaw := b.whyRaw(child)
		if !isRaw && (len(child.leaves) != 1 || child.leaves[0].typeName() == "" || !slices.Equal(child.filled(), br.filled())) {
			reason = child.name + " is not one leaf of numbers with the entries of its array"
			isRaw = true
		}
		if isRaw {
			return b.rawFamily(br, reason)
		}
		t, n := b.decoded(child, child.leaves[0].item())
		r.add(memberName(br, child), t, n)
	}
	item := r.Type(br.class)
	return schema.ListOf(item), &collectionNode{slot: b.slot(br), items: r.members, longest: longestOf(item)}
}

// memberName returns a sub-branch's name without its parent's and without array dimensions.
func memberName(parent, child *branch) string {
	return withoutDims(strings.TrimPrefix(child.name, strings.TrimSuffix(parent.name, ".")+"."))
}

func withoutDims(name string) string {
	for strings.HasSuffix(name, "]") && strings.Contains(name, "[") {
		name = name[:strings.LastIndexByte(name, '[')]
	}
	return name
}

// namedClass decodes the entries of a TBranchObject, which start with the name of their class.
type namedClass struct {
	class string
	wire.Codec
}

func (d namedClass) Decode(c *wire.Cursor, col *events.Column, n int) {
	length := int(c.U8())
	class := bytes.TrimSuffix(c.Take(length+1), []byte{0})
	if string(class) != d.class {
		c.Failf("an entry holds a %s", class)
	}
	d.Codec.Decode(c, col, n)
}
