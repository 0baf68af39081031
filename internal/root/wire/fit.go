package wire

import (
	"maps"
	"slices"
	"strings"

	"example.org/root2h5/schema"
)

// Reading goes from a class and the facts that its data showed to a type. Writing has the class and the type, and
// needs the facts back. A fitter finds them: wherever the compiler's plan differs from the type, it goes one level
// down, and tries the facts that could explain the difference.

// What only a split product can show about a member.
const (
	// absent says that the member had no branch. It is written as zero or empty.
	absent = "absent"
	// rawBranch says that the member's branch was kept as bytes.
	rawBranch = "raw branch"
)

// maxFitEffort bounds the members that are compiled while one product is fitted.
const maxFitEffort = 10 * maxEffort

type fitter struct {
	catalog   *Catalog
	facts     *Facts
	ancestors map[string]map[string]bool
	// allowsAbsent lets the type lack members of the class.
	allowsAbsent bool
}

// position is a site, with the classes and containers that enclose it.
type position struct {
	site      site
	enclosing []string
	// companions are those of the list whose items are being fitted.
	companions []schema.Field
}

func (p position) inside(class string) position {
	p.enclosing = append(slices.Clip(p.enclosing), classKey(class))
	return p
}

func (p position) with(at site) position {
	p.site = at
	return p
}

// remainder takes the fields that some members have left of a record, and reports whether they fit too.
type remainder func(fields []schema.Field) bool

func nothingLeft(fields []schema.Field) bool { return len(fields) == 0 }

func (f *fitter) compiler(at position) *Compiler {
	k := NewCompiler(f.catalog, f.facts)
	k.ancestors = f.ancestors
	k.enclosing = slices.Clone(at.enclosing)
	return k
}

// assume keeps some lessons if they lead to a fit. Otherwise it forgets them, and all that was assumed after them.
func (f *fitter) assume(fits func() bool, lessons ...lesson) bool {
	if f.facts.effort > maxFitEffort {
		return false
	}
	f.facts.effort += len(f.facts.known) + 1
	before := maps.Clone(f.facts.known)
	for _, l := range lessons {
		f.facts.add(l)
	}
	if fits() {
		return true
	}
	f.facts.known = before
	return false
}

func extraAt(at site, what string) lesson {
	return lesson{subject: subject{hasExtra, at}, detail: what}
}

// enumAt returns the lesson that an enum is written as an integer type.
func enumAt(at site, t *schema.Type) lesson {
	return lesson{subject: subject{writtenAs, at}, detail: t.Kind.String() + "_t"}
}

func opaqueAt(at site) lesson {
	return lesson{subject: subject{undecodable, at}, detail: "it was kept as bytes"}
}

// product fits a whole product, with the tables of its pointers.
func (f *fitter) product(class string, t *schema.Type) bool {
	root := position{site: rootSite}
	last := len(t.Fields) - 1
	if last < 0 || t.Fields[last].Name != schema.TablesName {
		return f.value(class, t, root)
	}
	for _, table := range t.Fields[last].Type.Fields {
		if table.Type.Kind != schema.List || !f.pointee(table.Name, table.Type.Elem) {
			return false
		}
	}
	if t.HasCompanions() && last == 1 && f.assume(func() bool { return f.value(class, t.Fields[0].Type, root) }) {
		return true
	}
	return f.value(class, schema.RecordOf(t.Class, t.Fields[:last]...), root)
}

func (f *fitter) pointee(class string, t *schema.Type) bool {
	at := position{site: site("*" + class)}
	if t.Kind == schema.Opaque {
		f.facts.add(opaqueAt(at.site))
		return true
	}
	return f.value(class, t, at)
}

// value follows [Compiler.value].
func (f *fitter) value(typeName string, t *schema.Type, at position) bool {
	fits := func() bool { return f.compiler(at).value(typeName, at.site).Type.Equal(t) }
	name, isPointer := pointee(typeName)
	item, isContainer := f.catalog.ItemType(name)
	switch {
	case f.assume(fits):
		return true
	case t.Kind == schema.Opaque:
		return f.assume(fits, opaqueAt(at.site))
	case isPointer, f.catalog.numberCode(name) != 0:
		return false
	case isContainer && t.HasCompanions():
		f.facts.add(extraAt(at.site, hasCompanions))
		at.companions = t.Fields[1:]
		return t.Fields[0].Type.Kind == schema.List && f.companionItems(item, t.Fields[0].Type.Elem, at.inside(""))
	case isContainer:
		return t.Kind == schema.List && f.item(item, t.Elem, at.inside(""))
	case name == "TClonesArray":
		return f.clones(t, at)
	case isSpecial(name):
		return slices.ContainsFunc([]string{labels, "uuids", "processes"}, func(what string) bool {
			return f.assume(fits, extraAt(at.site, what))
		})
	}
	return t.Kind == schema.Record && f.object(name, t.Fields, at, nothingLeft)
}

// item follows [Compiler.item].
func (f *fitter) item(typeName string, t *schema.Type, list position) bool {
	if f.assume(func() bool { return f.compiler(list).item(typeName, list.site).Type.Equal(t) }) {
		return true
	}
	at := list.with(list.site + "[]")
	if t.Kind.IsNumber() && f.compiler(at).mayBeEnum(typeName) {
		f.facts.add(enumAt(at.site, t))
		return true
	}
	return f.assume(func() bool { return f.value(typeName, t, at) }, extraAt(at.site, hasItems))
}

func (f *fitter) companionItems(class string, t *schema.Type, list position) bool {
	return f.object(class, t.Fields, list.with(list.site+"[]"), nothingLeft)
}

func (f *fitter) clones(t *schema.Type, at position) bool {
	if t.Kind != schema.List {
		return false
	}
	item := t.Elem
	if item.Kind == schema.List {
		f.facts.add(extraAt(at.site, emptySlots))
		item = item.Elem
	}
	class, known := f.facts.first(clonesOf, at.site)
	if !known {
		class = item.Class
		f.facts.add(lesson{subject: subject{clonesOf, at.site}, detail: class})
	}
	return class != "" && f.item(class, item, at.inside(""))
}

// object fits the first of some fields to the members of a class: to those of one version, or of several together.
func (f *fitter) object(class string, fields []schema.Field, at position, then remainder) bool {
	versions := f.catalog.versions(class)
	var all []lesson
	for _, s := range versions {
		version := lesson{subject: subject{hasVersion, at.site}, streamer: s}
		if f.assume(func() bool { return f.members(s.Elements, fields, at.inside(s.Name), then) }, version) {
			return true
		}
		all = append(all, version)
	}
	merged := func() bool {
		var r Record
		f.compiler(at).object(&r, class, nil, at.site)
		return startsWith(fields, r.Fields) && then(fields[len(r.Fields):])
	}
	for i := range all {
		for _, earlier := range all[:i] {
			if f.assume(merged, earlier, all[i]) {
				return true
			}
		}
	}
	return len(all) > 2 && f.assume(merged, all...)
}

func startsWith(fields, first []schema.Field) bool {
	return len(first) <= len(fields) && schema.RecordOf("", first...).Equal(schema.RecordOf("", fields[:len(first)]...))
}

// members follows [Compiler.layout] and [Compiler.member].
func (f *fitter) members(elements []Element, fields []schema.Field, object position, then remainder) bool {
	if len(elements) == 0 {
		return then(fields)
	}
	e := &elements[0]
	at := object.with(object.site.child(e.Name))
	next := func(rest []schema.Field) bool { return f.members(elements[1:], rest, object, then) }
	asCompiled := func() bool {
		var r Record
		f.compiler(at).member(&r, e, at.site)
		return startsWith(fields, r.Fields) && next(fields[len(r.Fields):])
	}
	companion := slices.IndexFunc(at.companions, func(c schema.Field) bool { return c.Name == e.Name })
	isNext := len(fields) > 0 && fields[0].Name == e.Name
	switch {
	case e.IsIgnored():
		return next(fields)
	case e.Code == codeBits && len(fields) > 1 && fields[1].Name == "@pid",
		e.Name == "TObject" && len(fields) > 2 && fields[2].Name == "@pid":
		return f.assume(asCompiled, extraAt(at.site, "processes"))
	case !isNext && companion >= 0 && at.companions[companion].Type.Equal(Nothing.Type):
		return f.assume(asCompiled, extraAt(at.site, isCompanion), extraAt(at.site, unwritten))
	case !isNext && companion >= 0:
		return f.assume(asCompiled, extraAt(at.site, isCompanion))
	case isNext && (e.Code == codeBits || f.field(e, fields[0].Type, at)):
		return asCompiled()
	case isNext:
		return false
	case e.IsBase && f.assume(asCompiled):
		return true
	case e.IsBase && !isSpecial(e.Name) && f.object(e.Name, fields, at, next):
		return true
	}
	return f.allowsAbsent && f.assume(asCompiled, extraAt(at.site, absent))
}

// field fits an element that is one field of its record. It follows [Compiler.element].
func (f *fitter) field(e *Element, t *schema.Type, at position) bool {
	fits := func() bool {
		var r Record
		f.compiler(at).member(&r, e, at.site)
		return len(r.Fields) == 1 && r.Fields[0].Type.Equal(t)
	}
	at.companions = nil
	isClonesPointer := e.Class() == "TClonesArray" && t.Equal(schema.Pointer)
	switch {
	case fits():
		return true
	case t.Kind == schema.Opaque:
		return f.assume(fits, opaqueAt(at.site)) || f.assume(fits, extraAt(at.site, rawBranch))
	case e.isInferred && t.Kind.IsNumber() && f.compiler(at).mayBeEnum(e.TypeName):
		return f.assume(fits, enumAt(at.site, t))
	case isNumberCode(e.Code%fixedArray) && e.Code < codeObject && t.Equal(Nothing.Type):
		return f.assume(fits, extraAt(at.site, unwritten))
	case isClonesPointer:
		return f.assume(fits, extraAt(at.site, "null or shared"))
	case e.Code == codeLoop:
		item := withinLists(t, 1+min(1, len(e.Dims)))
		return item != nil && f.item(strings.TrimSuffix(e.TypeName, "*"), item, at)
	case e.Code == codeTObject+fixedArray, e.Code == codeTNamed+fixedArray:
		at.site += "[]"
	}
	value := withinLists(t, len(e.Dims))
	return value != nil && f.assume(func() bool { return f.value(e.Class(), value, at) && fits() })
}

// withinLists returns the type inside some levels of lists, or nil if there are fewer.
func withinLists(t *schema.Type, levels int) *schema.Type {
	for range levels {
		if t.Kind != schema.List {
			return nil
		}
		t = t.Elem
	}
	return t
}
