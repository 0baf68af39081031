package write

import (
	"cmp"
	"slices"

	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// describer makes the objects that describe a tree whose baskets are written.
type describer struct {
	*tree
	// leaves has the TLeaf of each leaf, and all has every TLeaf in order.
	leaves map[*leaf]*wire.Instance
	all    []*wire.Instance
	// elements has the objects of each part of a split product.
	elements map[*wire.Part]*element
	// classes are those that the objects have.
	classes map[string]bool
	// size and stored count the baskets, before and after compression.
	size, stored int64
}

func objectArray(items ...*wire.Instance) *wire.Instance {
	return &wire.Instance{Class: "TObjArray", Items: items}
}

// instance returns the TTree. Members that are not given here are 0, and constants are ROOT's defaults.
func (t *tree) instance(entries int64) *wire.Instance {
	d := &describer{tree: t, leaves: map[*leaf]*wire.Instance{}, elements: map[*wire.Part]*element{}, classes: map[string]bool{}}
	tree := d.newInstance("TTree", wire.Members{
		"fName": t.key.name, "fTitle": t.schema.Title, "fEntries": entries, "fAutoFlush": t.cluster,
		"fBits": mustCleanUp, "fLineColor": 602, "fLineStyle": 1, "fLineWidth": 1, "fFillStyle": 1001,
		"fMarkerColor": 1, "fMarkerStyle": 1, "fMarkerSize": 1, "fWeight": 1, "fScanField": 25,
		"fDefaultEntryOffsetLen": offsetsRoom, "fMaxEntries": int64(1e12), "fMaxEntryLoop": int64(1e12),
		"fAutoSave": -300_000_000, "fEstimate": 1_000_000,
	})
	for _, a := range t.file.attached {
		if slices.Equal(a.tree, t.schema.Path) {
			tree.Members[a.member] = a.value
		}
	}
	var branches []*wire.Instance
	for _, b := range t.branches {
		branches = append(branches, d.branch(b))
	}
	tree.Members["fBranches"] = objectArray(branches...)
	tree.Members["fLeaves"] = objectArray(d.all...)
	tree.Members["fTotBytes"] = d.size
	tree.Members["fZipBytes"] = d.stored
	tree.Members["fSavedBytes"] = d.stored
	tree.Members["fFlushedBytes"] = d.stored
	return tree
}

func (d *describer) newInstance(class string, members wire.Members) *wire.Instance {
	if !d.classes[class] {
		d.classes[class] = true
		d.file.streamers.AddClass(class)
	}
	return &wire.Instance{Class: class, Members: members}
}

// Bits of fBits.
const (
	mustCleanUp = 1 << 3
	// A TBranchElement whose objects may point to themselves says whether they are TObjects.
	pointsToTObject = 1 << 11
	pointsToAny     = 1 << 17
	// hasNoPointers lets a branch skip the table of the objects that it has read.
	hasNoPointers = 1 << 22
)

// offsetsRoom is the number of entry positions for which ROOT makes room in a new basket.
const offsetsRoom = 1000

// branchMembers returns what a branch of any class has.
func (d *describer) branchMembers(b *branch) wire.Members {
	const basketSize = 32000 // for a program that goes on filling the branch
	m := wire.Members{
		"fName": b.name, "fCompress": int(d.file.options.Compression), "fBasketSize": basketSize, "fFillStyle": 1001,
		"fEntries": b.entries(), "fEntryNumber": b.entries(),
	}
	if b.encoder == nil || b.encoder.Width() == 0 {
		m["fEntryOffsetLen"] = offsetsRoom
	}
	d.addBaskets(m, b.baskets)
	return m
}

func (d *describer) branch(b *branch) *wire.Instance {
	m := d.branchMembers(b)
	if b.part != nil {
		return d.splitBranch(b, m, nil)
	}
	if b.object != nil {
		return d.objectBranch(b, m)
	}
	var leaves []*wire.Instance
	offset := 0
	for _, l := range b.leaves {
		instance := d.leaf(l)
		instance.Members["fOffset"] = offset
		offset += l.length() * l.kind.Size()
		leaves = append(leaves, instance)
	}
	d.all = append(d.all, leaves...)
	m["fTitle"] = b.leafTitle()
	m["fBits"] = hasNoPointers
	m["fLeaves"] = objectArray(leaves...)
	return d.newInstance("TBranch", m)
}

// addBaskets adds the table of baskets, which ends with the one that ROOT would fill next.
func (d *describer) addBaskets(m wire.Members, baskets []basket) {
	firsts := make([]int64, len(baskets)+1)
	positions := make([]int64, len(baskets)+1)
	sizes := make([]int64, len(baskets)+1)
	var size, stored int64
	for i, k := range baskets {
		firsts[i+1] = k.End
		positions[i] = k.key.at
		sizes[i] = int64(k.key.len() + k.key.stored)
		size += int64(k.key.len() + k.key.size)
		stored += sizes[i]
	}
	m["fWriteBasket"] = len(baskets)
	m["fMaxBaskets"] = len(baskets) + 1
	m["fBasketEntry"] = firsts
	m["fBasketSeek"] = positions
	m["fBasketBytes"] = sizes
	m["fTotBytes"] = size
	m["fZipBytes"] = stored
	d.size += size
	d.stored += stored
}

// objectBranch completes a branch of whole objects, as TTree::Branch makes it at split level 0.
func (d *describer) objectBranch(b *branch, m wire.Members) *wire.Instance {
	const whole, ownStreamer = -1, -1
	o := b.object
	leaf := wire.Members{"fName": b.name, "fTitle": b.name, "fLen": 1}
	m["fTitle"] = cmp.Or(b.title, b.name)
	m["fClassName"] = o.Class
	if o.NamesClass {
		leaf["fTitle"] = o.Class
		leaf["fVirtual"] = true
		d.all = append(d.all, d.newInstance("TLeafObject", leaf))
		m["fLeaves"] = objectArray(d.all[len(d.all)-1])
		return d.newInstance("TBranchObject", m)
	}
	leaf["fID"] = whole
	leaf["fType"] = whole
	d.all = append(d.all, d.newInstance("TLeafElement", leaf))
	m["fLeaves"] = objectArray(d.all[len(d.all)-1])
	m["fClassVersion"] = o.Version
	m["fCheckSum"] = int64(o.Checksum)
	m["fID"] = whole
	m["fStreamerType"] = whole
	if o.OwnStreamer {
		m["fType"] = ownStreamer
	}
	if o.MayPointToItself && o.IsTObject {
		m["fBits"] = pointsToTObject
	} else if o.MayPointToItself {
		m["fBits"] = pointsToAny
	}
	return d.newInstance("TBranchElement", m)
}

// length returns the numbers in each item, or the room that the longest string needs.
func (l *leaf) length() int {
	if l.kind == schema.String {
		return int(l.largest) + 1
	}
	return l.item.Count()
}

func (d *describer) leaf(l *leaf) *wire.Instance {
	if known := d.leaves[l]; known != nil {
		return known
	}
	m := wire.Members{
		"fName": l.name, "fTitle": l.title(), "fLen": l.length(), "fLenType": l.kind.Size(),
		"fIsRange": l.isCounter, "fIsUnsigned": isUnsigned(l.kind),
	}
	if l.isCounter {
		m["fMaximum"] = int64(l.largest)
	}
	if l.kind == schema.String {
		m["fMaximum"] = l.length()
	}
	if l.counter != nil {
		m["fLeafCount"] = d.leaf(l.counter)
	}
	d.leaves[l] = d.newInstance(l.class, m)
	return d.leaves[l]
}
