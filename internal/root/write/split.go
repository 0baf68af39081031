package write

import (
	"strings"

	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// addParts gives the branch of a split product its sub-branches.
func (b *branch) addParts(p *wire.Part) *branch {
	b.part = p
	b.encoder = p.Entries
	for _, part := range p.Parts {
		b.children = append(b.children, (&branch{name: part.Name}).addParts(part))
	}
	return b
}

// withBaskets returns those of some branches, and of all below them, that hold data of their own.
func withBaskets(branches []*branch) (found []*branch) {
	for _, b := range branches {
		if b.encoder != nil {
			found = append(found, b)
		}
		found = append(found, withBaskets(b.children)...)
	}
	return found
}

// element is the TBranchElement and TLeafElement of a part.
type element struct{ branch, leaf *wire.Instance }

// splitBranch completes a branch of a split product. The collection is the one that it lies in, if any.
func (d *describer) splitBranch(b *branch, m wire.Members, collection *element) *wire.Instance {
	const fullySplit = 99
	p := b.part
	m["fClassName"] = p.Class.Name
	m["fClassVersion"] = p.Class.Version
	m["fCheckSum"] = int64(p.Class.Checksum)
	m["fParentName"] = p.ParentName
	m["fClonesName"] = p.ItemName
	m["fID"] = p.Member
	m["fType"] = p.Role
	m["fStreamerType"] = p.Code
	m["fMaximum"] = b.largest
	m["fTitle"] = p.Name
	own := &element{branch: d.newInstance("TBranchElement", m)}
	d.elements[p] = own
	if b.encoder != nil || b.object != nil {
		own.leaf = d.splitLeaf(b, own.branch, collection)
		d.all = append(d.all, own.leaf)
		m["fLeaves"] = objectArray(own.leaf)
	}
	if b.title != "" {
		m["fTitle"] = b.title
	}
	if p.IsCollection() {
		collection = own
	}
	var children []*wire.Instance
	for _, child := range b.children {
		children = append(children, d.splitBranch(child, d.branchMembers(child), collection))
		m["fSplitLevel"] = fullySplit
	}
	m["fBranches"] = objectArray(children...)
	return own.branch
}

// splitLeaf returns the leaf of a part. It also gives the branch its counters, and the title that goes with those.
func (d *describer) splitLeaf(b *branch, branch *wire.Instance, collection *element) *wire.Instance {
	p := b.part
	count, kind := p.Numbers()
	name := p.NameWithoutAxes()
	title := p.Name
	m := wire.Members{
		"fLen": count, "fLenType": kind.Size(), "fIsUnsigned": isUnsigned(kind), "fID": p.Member, "fType": p.Code,
		"fIsRange": p.IsCollection() || b.largest > 0,
	}
	member := name[strings.LastIndexByte(name, '.')+1:]
	switch {
	case p.IsCollection():
		name = strings.TrimSuffix(name, ".") + "_"
		title = name
	case collection != nil:
		title = member + "[" + collection.leaf.Members["fName"].(string) + "]"
		m["fLeafCount"] = collection.leaf
		branch.Members["fBranchCount"] = collection.branch
		if p.Counter != nil {
			branch.Members["fBranchCount2"] = d.elements[p.Counter].branch
		}
	case p.Counter != nil:
		title = name + "[" + p.Element.Counter + "]"
		m["fLeafCount"] = d.elements[p.Counter].leaf
		branch.Members["fBranchCount"] = d.elements[p.Counter].branch
	}
	if p.Counter != nil { // as ROOT has it
		name += "[" + p.Element.Counter + "]"
		m["fLen"] = -1
	}
	m["fName"] = name
	m["fTitle"] = title
	branch.Members["fTitle"] = title
	return d.newInstance("TLeafElement", m)
}

func isUnsigned(kind schema.Kind) bool { return schema.Uint8 <= kind && kind <= schema.Uint64 }
