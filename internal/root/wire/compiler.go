package wire

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Decoder appends values to a column. It holds no state, and is safe for concurrent use.
type Decoder interface {
	// Decode reads n consecutive values. For a member, they are its values in n objects written member-wise.
	Decode(c *Cursor, col *events.Column, n int)
}

// Codec is a decoder and its inverse.
type Codec interface {
	Decoder
	// Encode writes n values of a column, from a row on, as Decode reads them.
	Encode(w *writer, col *events.Column, from, n int)
}

// Plan is a type and the codec of its columns.
type Plan struct {
	Type *schema.Type
	Codec
	// Width is the bytes that every value takes in the file, if it is a number; otherwise 0.
	Width int
}

// oneByOne is the codec that calls a function once for each value.
type oneByOne struct {
	decode func(c *Cursor, col *events.Column)
	encode encodeOne
}

type encodeOne func(w *writer, col *events.Column, row int)

func (d oneByOne) Decode(c *Cursor, col *events.Column, n int) {
	for ; n > 0 && c.err == nil; n-- {
		d.decode(c, col)
	}
}

func (d oneByOne) Encode(w *writer, col *events.Column, from, n int) {
	for row := from; row < from+n && w.err == nil; row++ {
		d.encode(w, col, row)
	}
}

// Compiler makes the plans for one product.
type Compiler struct {
	catalog *Catalog
	facts   *Facts
	// enclosing holds the classes and containers being compiled, outermost first.
	enclosing []string
	members   int
	tables    *Tables
	ancestors map[string]map[string]bool
	// inOldBranch is set for the members of a TBranch before version 10, one of which differs from its description.
	inOldBranch bool
	// branch numbers the branch that held the member being compiled, in a product that was split.
	branch   int
	assembly *Assembly
	// companions are those that the container being compiled has shown so far.
	companions []schema.Field
	// headerless are the classes that have been compiled without a header.
	headerless []string
	// dependsOnData is set by each plan that makes an assumption which sound files often break.
	dependsOnData bool
}

// NewCompiler returns a compiler that knows the catalog's classes and the given facts about the product.
func NewCompiler(catalog *Catalog, facts *Facts) *Compiler {
	return &Compiler{catalog: catalog.withoutUnfitLoans(facts), facts: facts, ancestors: map[string]map[string]bool{}}
}

// Members returns the weight of all the members that have been compiled.
func (k *Compiler) Members() int { return k.members }

// DependsOnData reports whether the descriptions leave part of the compiled types open, so that any entry may change
// them: there are pointers, ROOT's collections or references, or a class that is recursive, has several versions
// or is not described.
func (k *Compiler) DependsOnData() bool { return k.dependsOnData }

// Object returns the plan for a value as its own streamer writes it: in a key, behind a pointer or inside a container.
// The site, at, is any name that is unique within the product.
func (k *Compiler) Object(class, at string) Plan { return k.value(class, site(at)) }

// Unsplit returns the plan for a branch that holds whole objects of one version of a class, without their headers.
func (k *Compiler) Unsplit(class string, version int, checksum uint32, at string) Plan {
	if kind, _ := k.catalog.container(class); kind != notContainer {
		return k.containerMember(&Element{TypeName: class}, site(at))
	}
	if plan, ok := k.special(class, site(at)); ok {
		return plan
	}
	streamer := k.catalog.Find(class, version, checksum)
	if streamer == nil {
		return Rest(notDescribed(class))
	}
	var r Record
	layout := k.layout(&r, streamer, site(at))
	return Plan{Type: r.Type(class), Codec: oneByOne{layout.decodeOne, layout.encodeOne}}
}

func (k *Compiler) value(typeName string, at site) Plan {
	name, isPointer := pointee(typeName)
	if isPointer {
		return k.pointer()
	}
	if code := k.catalog.numberCode(name); code != 0 {
		return numberPlan(code, "", nil)
	}
	if kind, _ := k.catalog.container(name); kind != notContainer {
		return k.container(name, 0, at).plan()
	}
	if reason, is := k.unusable(name, at); is {
		return opaque(reason)
	}
	if plan, ok := k.special(name, at); ok {
		return plan
	}
	if len(k.catalog.versions(name)) == 0 {
		k.dependsOnData = true
		return opaque(notDescribed(name))
	}
	// An object without header or members would take no bytes, so nothing would bound the length of a list of them.
	var bare Record
	if codec, is := k.withoutHeader(&bare, name, at); is && len(bare.Fields) > 0 {
		return Plan{Type: bare.Type(name), Codec: codec}
	}
	var r Record
	codec := k.object(&r, name, nil, at)
	return Plan{Type: r.Type(name), Codec: codec}
}

// unusable returns why the class at a site cannot be decoded, if the facts or the limits say so.
func (k *Compiler) unusable(class string, at site) (reason string, is bool) {
	if how, is := k.facts.first(undecodable, at); is {
		if item, isContainer := k.catalog.ItemType(class); isContainer && k.isUnknown(item) {
			class = item
		}
		if k.isUnknown(class) {
			return notDescribed(class), true
		}
		return fmt.Sprintf("%s is not written as the file describes it: %s", class, how), true
	}
	if len(k.enclosing) >= maxNesting || k.members >= MaxMembers {
		return fmt.Sprintf("%s lies past the limit of %d nested types or %d members", class, maxNesting, MaxMembers), true
	}
	return "", false
}

// enter notes that the compiler is inside a class or container until the returned function is called.
func (k *Compiler) enter(class string) (leave func()) {
	k.enclosing = append(k.enclosing, classKey(class))
	return func() { k.enclosing = k.enclosing[:len(k.enclosing)-1] }
}

// item returns the plan for the items of a list. A class that holds a list of itself has no finite type,
// so it is unrolled only as deep as the data goes: the deepest lists are empty, and their items have no members.
func (k *Compiler) item(typeName string, at site) Plan {
	at += "[]"
	isRecursive := slices.Contains(k.enclosing, classKey(typeName))
	if !k.facts.hasExtra(at, hasItems) && (isRecursive || k.isAssumedEmpty(typeName, at)) {
		k.dependsOnData = true
		return Plan{Type: schema.RecordOf(typeName), Codec: unexplored{at, hasItems}}
	}
	k.assembly.noteItems(typeName, at)
	// ROOT does not describe a class of which it wrote no object, so such a list is likely to be empty.
	if _, unusable := k.unusable(typeName, at); !unusable && k.isUnknown(typeName) {
		return Plan{Type: schema.RecordOf(typeName), Codec: k.object(&Record{}, typeName, nil, at)}
	}
	return k.value(typeName, at)
}

const hasItems = "items"

// unexplored stands for a type that is compiled only once the data holds a value of it.
type unexplored struct {
	at   site
	what string
}

func (d unexplored) Decode(c *Cursor, _ *events.Column, n int) {
	if n > 0 {
		c.teachExtra(d.at, d.what)
	}
}

// Record collects the members of a record type.
type Record struct {
	Fields []schema.Field
}

// Add appends a member and returns its index.
func (r *Record) Add(name string, t *schema.Type) int {
	r.Fields = append(r.Fields, schema.Field{Name: name, Type: t})
	return len(r.Fields) - 1
}

// Type returns the finished type.
func (r *Record) Type(class string) *schema.Type { return schema.RecordOf(class, r.Fields...) }
