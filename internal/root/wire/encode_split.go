package wire

import (
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Which members of a class ROOT gives a branch, and what it calls each, depends on the dictionary and on ROOT's version.
// So a product's note lists the branches that it had, and the writer makes the same ones.

// Split describes the branches of a product that was split.
type Split struct {
	// Classes are those that the branches name. The first is the product's own.
	Classes []SplitClass `json:"classes"`
	Top     SplitBranch  `json:"top"`
}

// SplitClass is one version of a class. A class that is only named has no version.
type SplitClass struct {
	Name     string `json:"name"`
	Version  int    `json:"version,omitempty"`
	Checksum uint32 `json:"checksum,omitempty"`
}

// SplitBranch is a TBranchElement. The keys are short, as a product can have thousands.
type SplitBranch struct {
	// Name is what follows the first Shared bytes of the name of the branch above.
	Name   string `json:"n,omitempty"`
	Shared int    `json:"s,omitempty"`
	// Class, Parent and Items are the indices of fClassName, fParentName and fClonesName among the classes.
	Class  int `json:"c,omitempty"`
	Parent int `json:"p,omitempty"`
	Items  int `json:"i,omitempty"`
	// Member, Role and Code are fID, fType and fStreamerType.
	Member   int           `json:"m,omitempty"`
	Role     int           `json:"r,omitempty"`
	Code     int           `json:"k,omitempty"`
	Branches []SplitBranch `json:"b,omitempty"`
}

// Part is a branch of a split product, as it is to be written.
type Part struct {
	// Entries is nil for a branch that only groups others.
	*Entries
	Name                 string
	Class                SplitClass
	ParentName, ItemName string
	Member, Role, Code   int
	// Element is the member that the branch holds. It is nil for the top.
	Element *Element
	// Counter is the branch that holds the length of a counted array.
	Counter *Part
	Parts   []*Part
	// place is where the values are: the lists of a collection, or else the record that has the member.
	place place
	// counterField is the member's index in its record if it is a counter, and otherwise -1.
	counterField int
}

// IsCollection reports whether the branch holds the lengths of a split collection.
func (p *Part) IsCollection() bool {
	const roleClones, roleContainer = 3, 4
	return p.Role == roleClones || p.Role == roleContainer
}

// Numbers returns how many numbers the member has and their kind, which is 0 for other members.
func (p *Part) Numbers() (count int, kind schema.Kind) {
	if p.Element == nil {
		return 1, 0
	}
	if p.Element.Code < codeObject && isNumberCode(p.Element.Code%fixedArray) {
		kind = numberKinds[p.Element.Code%fixedArray]
	}
	return p.Element.length(), kind
}

// Largest returns the largest length that a collection or a counter has in some rows of the product. It is 0 for
// other branches.
func (p *Part) Largest(product *events.Column, from, to int) (largest int64) {
	switch {
	case p.IsCollection():
		lists, _ := p.place.lists(p.tables.Value(product))
		for row := from; row < to; row++ {
			largest = max(largest, lists.Ends[row]-lists.Offset(row))
		}
	case p.counterField >= 0:
		record, first, count := p.place.records(p.tables.Value(product), from, to-from)
		for row := first; row < first+count; row++ {
			largest = max(largest, record.Children[p.counterField].Int(row))
		}
	}
	return largest
}

// place leads from a product to a record within it, through at most one list.
type place struct {
	// outer has the fields that lead to the record or, if inList is set, to the list. inner leads on from an item.
	outer, inner          []int
	inList, hasCompanions bool
}

func (p place) field(index int) place {
	if p.inList {
		p.inner = append(slices.Clip(p.inner), index)
	} else {
		p.outer = append(slices.Clip(p.outer), index)
	}
	return p
}

func descend(col *events.Column, fields []int) *events.Column {
	for _, i := range fields {
		col = &col.Children[i]
	}
	return col
}

// lists returns the list on the way, and the record that has its companions, if any.
func (p place) lists(product *events.Column) (lists, companions *events.Column) {
	col := descend(product, p.outer)
	if p.hasCompanions {
		return &col.Children[0], col
	}
	return col, nil
}

// records returns the column of records, and which of them belong to n rows of the product.
func (p place) records(product *events.Column, from, n int) (records *events.Column, first, count int) {
	if !p.inList {
		return descend(product, p.outer), from, n
	}
	lists, _ := p.lists(product)
	first, count = itemsOf(lists, from, n)
	return descend(lists.Items(), p.inner), first, count
}

// partCodec writes one member of a split product. Only numbers are written for several entries at once.
type partCodec struct {
	writeOnly
	place  place
	member *Member
}

func (d *partCodec) Encode(w *writer, product *events.Column, from, n int) {
	records, first, count := d.place.records(product, from, n)
	if !d.place.inList {
		d.member.codec.Encode(w, d.member.column(records), first, count)
		return
	}
	_, record := d.place.lists(product)
	w.companions = companions{record, from}
	d.member.encode(w, records, first, count)
	w.companions = companions{}
}

// lengthsCodec writes the lengths of a split collection.
type lengthsCodec struct {
	writeOnly
	place place
}

func (d *lengthsCodec) Encode(w *writer, product *events.Column, from, n int) {
	lists, _ := d.place.lists(product)
	for row := from; row < from+n; row++ {
		_, count := itemsOf(lists, row, 1)
		w.count(count)
	}
}

// splitter compiles the parts of a product. It names sites as [Compiler.value] does, so the same facts apply.
type splitter struct {
	*Compiler
	all []*Part
	// hasFailed says that the branches do not match the classes.
	hasFailed bool
}

// splitParts returns the top branch of a split product, or nil if its branches cannot hold the type.
func splitParts(k *Compiler, name string, split *Split, t *schema.Type) *Part {
	s := &splitter{Compiler: k}
	top := s.part(split, &split.Top, name, 0)
	if s.hasFailed {
		return nil
	}
	var value *schema.Type
	if top.IsCollection() {
		value = s.collection(top, top.Class.Name, rootSite, place{})
	} else {
		value = s.record(top, top.Class.Name, rootSite, place{})
	}
	planned, tables := k.Finish(value)
	if s.hasFailed || len(top.Parts) == 0 && !top.IsCollection() || !planned.Equal(t) {
		return nil
	}
	for _, p := range s.all {
		if p.Entries != nil {
			p.tables = tables
			p.isPart = true
		}
	}
	return top
}

// part returns a branch and those below it, without their plans. The note may come from a damaged file.
func (s *splitter) part(split *Split, b *SplitBranch, above string, depth int) *Part {
	class := func(i int) SplitClass {
		if i < 0 || i >= len(split.Classes) {
			s.hasFailed = true
			return SplitClass{}
		}
		return split.Classes[i]
	}
	p := &Part{
		Name: above[:min(len(above), max(0, b.Shared))] + b.Name, Class: class(b.Class),
		ParentName: class(b.Parent).Name, ItemName: class(b.Items).Name,
		Member: b.Member, Role: b.Role, Code: b.Code, counterField: -1,
	}
	s.all = append(s.all, p)
	s.hasFailed = s.hasFailed || depth > schema.MaxDepth
	for i := 0; i < len(b.Branches) && !s.hasFailed; i++ {
		p.Parts = append(p.Parts, s.part(split, &b.Branches[i], p.Name, depth+1))
	}
	return p
}

// record compiles an object whose members are the parts of a branch.
func (s *splitter) record(p *Part, class string, at site, to place) *schema.Type {
	var r Record
	s.claimAll(&r, p, class, at, to)
	return r.Type(class)
}

func (s *splitter) claimAll(r *Record, p *Part, class string, at site, to place) {
	rest := s.unroll(r, class, p.Parts, "", at, to)
	s.hasFailed = s.hasFailed || len(rest) > 0
}

func (s *splitter) collection(p *Part, class string, at site, to place) *schema.Type {
	item, isContainer := s.catalog.ItemType(class)
	if !isContainer {
		item = p.ItemName
	}
	s.hasFailed = s.hasFailed || to.inList
	to.inList = true
	to.hasCompanions = s.facts.hasExtra(at, hasCompanions)
	p.place = to
	p.Entries = &Entries{value: Plan{Codec: &lengthsCodec{place: to}, Width: 4}}
	defer s.enter("")()
	s.companions = nil
	list := schema.ListOf(s.record(p, item, at+"[]", to))
	if to.hasCompanions {
		return schema.WithCompanions(list, s.companions...)
	}
	return list
}

// unroll gives the first of some branches to the members of a class, in order, and returns the other branches.
// The path leads to the class from the branch above.
func (s *splitter) unroll(r *Record, class string, parts []*Part, path string, at site, to place) (rest []*Part) {
	streamer := s.catalog.Find(class, 0, 0)
	if versions := s.facts.versions(at); len(versions) > 0 {
		streamer = versions[0]
	}
	if i := slices.IndexFunc(parts, func(p *Part) bool { return p.Class.Name == class }); i >= 0 {
		streamer = s.catalog.Find(class, parts[i].Class.Version, parts[i].Class.Checksum)
	}
	if streamer == nil || len(s.enclosing) > maxNesting || s.members > MaxMembers {
		return parts
	}
	defer s.enter(class)()
	counters := map[string]*Part{}
	for i := range streamer.Elements {
		e := &streamer.Elements[i]
		member := at.child(e.Name)
		s.members++
		switch {
		case len(parts) > 0 && parts[0].holds(streamer, i, path):
			parts[0].Counter = counters[e.Counter]
			s.hasFailed = s.hasFailed || e.Counter != "" && parts[0].Counter == nil
			counters[e.Name] = parts[0]
			s.bind(r, parts[0], e, member, to)
			parts = parts[1:]
		case e.IsIgnored(), s.facts.hasExtra(member, absent):
		case e.IsBase:
			parts = s.unroll(r, e.Name, parts, path, member, to)
		case e.IsObject():
			var inner Record
			parts = s.unroll(&inner, e.Class(), parts, path+e.Name+".", member, to.field(len(r.Fields)))
			r.Add(e.Name, inner.Type(e.Class()))
		}
	}
	return parts
}

// holds reports whether the branch is that of element i of a class.
func (p *Part) holds(class *Streamer, i int, path string) bool {
	e := &class.Elements[i]
	if p.Member != i || classKey(p.Class.Name) != classKey(class.Name) {
		return false
	}
	name := p.NameWithoutAxes()
	return e.IsBase || e.Name == e.TypeName || name == path+e.Name || strings.HasSuffix(name, "."+path+e.Name)
}

// NameWithoutAxes returns the name without the brackets of a fixed array.
func (p *Part) NameWithoutAxes() string {
	name := p.Name
	for strings.HasSuffix(name, "]") && strings.Contains(name, "[") {
		name = name[:strings.LastIndexByte(name, '[')]
	}
	return name
}

// bind compiles the branch of one element.
func (s *splitter) bind(r *Record, p *Part, e *Element, at site, to place) {
	p.Element = e
	switch {
	case p.IsCollection():
		t := s.collection(p, e.Class(), at, to.field(len(r.Fields)))
		r.Add(e.Name, t)
	case len(p.Parts) > 0 && e.IsBase:
		s.claimAll(r, p, e.Name, at, to)
	case len(p.Parts) > 0:
		t := s.record(p, e.Class(), at, to.field(len(r.Fields)))
		r.Add(e.Name, t)
	default:
		if e.Code == codeCounter {
			p.counterField = len(r.Fields)
		}
		p.place = to
		before := len(r.Fields)
		m := s.member(r, e, at)
		s.hasFailed = s.hasFailed || e.Code == codeCounter && (len(r.Fields) == before || !r.Fields[before].Type.Kind.IsNumber())
		p.Entries = &Entries{value: Plan{Codec: &partCodec{place: to, member: m}}}
		if to.inList {
			p.itemWidth = m.Width
			p.lists = &p.place
		} else {
			p.value.Width = m.Width
		}
	}
}
