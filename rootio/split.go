package rootio

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// A split object has a branch for each member, but which classes get a branch of their own on the way, and what the
// branches are called, varies with the place and with ROOT's version. So the type comes from the class descriptions,
// exactly as for an unsplit object, and each member claims the first unclaimed branch whose name ends in its path.

// maxUnrolledDepth bounds the classes within one another that have no branch of their own.
const maxUnrolledDepth = 16

// element binds a TBranchElement that is not a member of a split class.
func (b *binder) element(br *branch) (*schema.Type, node) {
	switch {
	case br.isCollection():
		return b.collection(br)
	case len(br.children) > 0:
		class := br.class
		if e := b.elementOf(br); e != nil {
			class = e.Class()
		}
		return b.splitObject(br, class, nil, b.placeOf(br))
	case br.member >= 0:
		return b.loneMember(br, nil)
	case br.role == roleOwnStreamer:
		return b.decoded(br, b.compiler.Object(br.class, siteOf(br)))
	}
	b.placeOf(br).HasVersion(b.catalog.Find(br.class, br.version, br.checksum))
	return b.decoded(br, b.compiler.Unsplit(br.class, br.version, br.checksum, siteOf(br)))
}

func (b *binder) placeOf(br *branch) wire.Place { return b.assembly.Place(siteOf(br)) }

// elementOf returns the member that a branch says it holds, or nil.
func (b *binder) elementOf(br *branch) *wire.Element {
	s := b.catalog.Find(br.class, br.version, br.checksum)
	if s == nil || br.member < 0 || br.member >= len(s.Elements) {
		return nil
	}
	return &s.Elements[br.member]
}

// elementOrDeclared returns the member that a branch holds. If its class is not described, the branch may still
// give its type, and the member then gets the given name. Otherwise the result is nil.
func (b *binder) elementOrDeclared(br *branch, name string) *wire.Element {
	if e := b.elementOf(br); e != nil || b.firstRevision || br.member < 0 || len(br.children) > 0 {
		return e
	}
	prefix := strings.TrimSuffix(withoutDims(br.name), name)
	return wire.BranchElement(name, br.code, dimsOf(br.name), strings.TrimPrefix(br.counter, prefix))
}

// dimsOf returns the axes that end a branch's name, as in x[2][3].
func dimsOf(name string) []int {
	var dims []int
	for _, bracket := range strings.Split(name[len(withoutDims(name)):], "[")[1:] {
		if d, err := strconv.Atoi(strings.TrimSuffix(bracket, "]")); err == nil {
			dims = append(dims, d)
		}
	}
	return dims
}

// itemScope is the split collection whose items are being bound.
type itemScope struct {
	// companions are the members that cannot be among the items, because they are opaque or partial.
	companions []schema.Field
	nodes      []fieldNode
}

func (b *binder) collection(br *branch) (*schema.Type, node) {
	class := br.itemClass
	if e := b.elementOf(br); class == "" && e != nil {
		class, _ = b.catalog.ItemType(e.Class())
	} else if class == "" {
		class, _ = b.catalog.ItemType(br.class)
	}
	n := &collectionNode{slot: b.slot(br)}
	scope := &itemScope{}
	var item *schema.Type
	item, n.items = b.splitObject(br, class, scope, b.placeOf(br).Items(class, br.role == roleClones))
	n.longest = longestOf(item)
	n.companions = scope.nodes
	if len(n.companions) > 0 {
		return schema.WithCompanions(schema.ListOf(item), scope.companions...), n
	}
	return schema.ListOf(item), n
}

// splitter binds the sub-branches of one branch.
type splitter struct {
	*binder
	parent    *branch
	unclaimed []*branch
	// scope is nil outside a collection.
	scope *itemScope
}

// recordBuilder collects a record's type and the nodes that fill it.
type recordBuilder struct {
	wire.Record
	members recordNode
}

func (r *recordBuilder) add(name string, t *schema.Type, n node) {
	r.members = append(r.members, fieldNode{r.Add(name, t), n})
}

func (b *binder) splitObject(br *branch, class string, scope *itemScope, at wire.Place) (*schema.Type, node) {
	s := &splitter{binder: b, parent: br, unclaimed: throughBases(br.children), scope: scope}
	var r recordBuilder
	assumed := b.catalog.Find(class, 0, 0)
	if class == br.class {
		assumed = b.catalog.Find(class, br.version, br.checksum)
	}
	s.unroll(&r, assumed, "", 0, at)
	// Branches that no member claimed still say what they hold.
	for _, stray := range s.unclaimed {
		name := memberName(br, stray)
		s.bind(&r, stray, b.elementOrDeclared(stray, name), name, name)
	}
	return r.Type(class), r.members
}

// throughBases replaces each branch that only groups the members of a base class by those members.
func throughBases(branches []*branch) []*branch {
	var flat []*branch
	for _, br := range branches {
		if br.role == roleBase && len(br.children) > 0 {
			flat = append(flat, throughBases(br.children)...)
		} else {
			flat = append(flat, br)
		}
	}
	return flat
}

// unroll binds the members of a class, whose path from the parent branch is given.
// If an unclaimed branch belongs to the class, that branch gives the version of the class.
func (s *splitter) unroll(r *recordBuilder, class *wire.Streamer, path string, depth int, at wire.Place) {
	if class == nil || s.unrolled > wire.MaxMembers || depth > maxUnrolledDepth {
		return
	}
	if i := slices.IndexFunc(s.unclaimed, func(br *branch) bool { return br.class == class.Name }); i >= 0 {
		class = s.catalog.Find(class.Name, s.unclaimed[i].version, s.unclaimed[i].checksum)
	}
	if class == nil { // only another version was lent
		return
	}
	at.HasVersion(class)
	for i := range class.Elements {
		e := &class.Elements[i]
		s.unrolled += e.Weight(path)
		br := s.claim(class, i, path+e.Name)
		switch {
		case br != nil:
			at.Member(e.Name).HasBranch(siteOf(br))
			s.bind(r, br, e, e.Name, path+e.Name)
		case e.IsIgnored():
		case e.IsBase:
			s.unroll(r, s.catalog.Base(e), path, depth+1, at.Member(e.Name))
		case e.IsObject():
			var inner recordBuilder
			member := s.catalog.Find(e.Class(), 0, 0)
			s.unroll(&inner, member, path+e.Name+".", depth+1, at.Member(e.Name))
			if member != nil {
				r.add(e.Name, inner.Type(e.Class()), inner.members)
			}
		}
	}
}

// claim takes the branch of element i of a class, if it has one.
func (s *splitter) claim(class *wire.Streamer, i int, path string) *branch {
	e := &class.Elements[i]
	// The branch of a base class may be named after the derived one.
	isBase := e.IsBase || e.Name == e.TypeName
	dotted := "." + path
	at := slices.IndexFunc(s.unclaimed, func(br *branch) bool {
		if isBase {
			return br == s.unclaimed[0] && br.class == class.Name && br.member == i
		}
		name := withoutDims(br.name)
		if name != path && !strings.HasSuffix(name, dotted) {
			return false
		}
		// The class may go by another name; but the branch may also be that of a namesake deeper inside the member.
		own := s.elementOf(br)
		return br.class == class.Name || br.member == i && (own == nil || own.TypeName == e.TypeName)
	})
	if at < 0 {
		return nil
	}
	br := s.unclaimed[at]
	copy(s.unclaimed[1:], s.unclaimed[:at])
	s.unclaimed = s.unclaimed[1:]
	return br
}

// bind adds the branch of one element to a record. The element is nil if the file does not describe it.
func (s *splitter) bind(r *recordBuilder, br *branch, e *wire.Element, name, path string) {
	_, isRaw := s.whyRaw(br)
	isPlain := br.kind == "TBranchElement" && len(br.children) == 0 && !br.isCollection()
	if isPlain && e != nil && !isRaw && !s.isPartial(br) {
		r.members = append(r.members, s.member(&r.Record, br, e, s.scope))
		return
	}
	t, n := s.padded(br, func(br *branch) (*schema.Type, node) {
		switch {
		case isPlain && !isRaw:
			return s.loneMember(br, s.scope)
		case s.scope != nil && !isPlain:
			return s.rawFamily(br, "the file does not say how branches nest inside a split collection")
		case e != nil && len(br.children) > 0 && !br.isCollection() && br.kind == "TBranchElement":
			return s.splitObject(br, e.Class(), nil, s.placeOf(br))
		}
		return s.branch(br)
	})
	switch {
	case br.end == br.firstEntry && e != nil && e.IsBase && t.Kind == schema.List && len(t.Elem.Fields) == 0:
		// An empty base class, for which nothing was written.
	case s.scope == nil:
		r.add(name, t, n)
	default:
		s.scope.companions = append(s.scope.companions, schema.Field{Name: path, Type: t})
		s.scope.nodes = append(s.scope.nodes, fieldNode{len(s.scope.companions), n})
	}
}

// member returns the node that fills an element's part of a record.
func (b *binder) member(record *wire.Record, br *branch, e *wire.Element, scope *itemScope) node {
	before := len(record.Fields)
	m := b.compiler.Member(record, e, siteOf(br))
	n := &entriesNode{decoder: m, width: m.Width, bare: len(record.Fields) == before}
	if scope == nil {
		n.decoder = wholeMember{m}
	}
	if scope != nil && m.Width > 0 {
		n.slot = b.countedSlot(br, m.Width)
	} else {
		n.slot = b.slot(br)
	}
	return n
}

// loneMember binds the branch of one member without the rest of its class.
func (b *binder) loneMember(br *branch, scope *itemScope) (*schema.Type, node) {
	e := b.elementOrDeclared(br, withoutDims(br.name))
	if e == nil {
		return b.raw(br, fmt.Sprintf("the file does not describe member %d of %s", br.member, br.class))
	}
	var record wire.Record
	n := b.member(&record, br, e, scope)
	if len(record.Fields) == 1 && !e.IsBase {
		return record.Fields[0].Type, soleField{n}
	}
	return record.Type(e.Class()), n
}
