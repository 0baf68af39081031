package wire

import (
	"slices"
	"strconv"
	"strings"

	"example.org/root2h5/schema"
)

// rootSite is that of a product as a whole object.
const rootSite = "."

// Assembly records where the branches of a product belong in it, so that what their data has shown also holds for the
// product as one object. A nil Assembly records nothing.
type Assembly struct {
	// places maps the site of each branch to its site in the whole object. branches lists the latter in reading order.
	places   map[site]site
	branches []site
	facts    Facts
	hasRaw   bool
	// split has the keys of the classes that are split. recursions has the lists of such classes within branches.
	split      map[string]bool
	recursions Facts
}

// Place is a value in the product that is being assembled.
type Place struct {
	assembly *Assembly
	at       site
}

// NewAssembly starts with the site of the product's own branch.
func NewAssembly(branch string) *Assembly {
	return &Assembly{places: map[site]site{site(branch): rootSite}, split: map[string]bool{}}
}

// Assemble tells the compiler of a product's branches about their assembly, which may be nil.
func (k *Compiler) Assemble(a *Assembly) { k.assembly = a }

// noteItems records a list, within a branch, of a class that is also split. In the whole object such a list is
// recursive, and would be compiled without items unless a fact says that it has some.
func (a *Assembly) noteItems(class string, at site) {
	if a != nil && a.split[classKey(class)] {
		a.recursions.add(lesson{subject: subject{hasExtra, at}, detail: hasItems})
	}
}

// HasRawBranch says that some branch is kept as it is. Within an object, nothing would show where its bytes end.
func (a *Assembly) HasRawBranch() {
	if a != nil {
		a.hasRaw = true
	}
}

// Place returns where the branch with a site has been put.
func (a *Assembly) Place(branch string) Place {
	if a == nil {
		return Place{}
	}
	return Place{a, a.places[site(branch)]}
}

// Member returns the place of a member or base class.
func (p Place) Member(name string) Place {
	if p.assembly != nil {
		p.at = p.at.child(name)
	}
	return p
}

// HasBranch says that the value is in the branch with a site, or in those below it.
func (p Place) HasBranch(branch string) {
	if a := p.assembly; a != nil {
		a.places[site(branch)] = p.at
		a.branches = append(a.branches, p.at)
	}
}

// HasVersion says which version of its class the value has.
func (p Place) HasVersion(s *Streamer) {
	if p.assembly != nil && s != nil {
		p.assembly.split[classKey(s.Name)] = true
		p.assembly.facts.add(lesson{subject: subject{hasVersion, p.at}, streamer: s})
	}
}

// Items says that the value is a split collection of a class, and returns the place of its items.
func (p Place) Items(class string, isClones bool) Place {
	if p.assembly == nil {
		return p
	}
	facts := &p.assembly.facts
	if isClones {
		facts.add(lesson{subject: subject{clonesOf, p.at}, detail: class})
	}
	facts.add(lesson{subject: subject{hasExtra, p.at}, detail: seenMemberwise})
	p.at += "[]"
	facts.add(lesson{subject: subject{hasExtra, p.at}, detail: hasItems})
	return p
}

// Form returns the [schema.Product.Form] of a product of a class and type, given the facts about its branches.
func (a *Assembly) Form(catalog *Catalog, class string, t *schema.Type, shown ...*Facts) string {
	if a.hasRaw || t.Kind == schema.Opaque {
		return BareFormOf(class, "a branch of it is kept as raw bytes")
	}
	for about, lessons := range a.facts.known {
		if about.topic == hasVersion && len(catalog.versions(lessons[0].streamer.Name)) == 1 {
			delete(a.facts.known, about) // the class has no other version
		}
	}
	for _, facts := range append(shown, &a.recursions) {
		for about, lessons := range facts.known {
			a.adopt(about, lessons)
		}
	}
	if len(a.facts.pointees()) > 0 {
		for i, at := range a.branches {
			a.facts.add(lesson{subject: subject{inBranch, at}, detail: strconv.Itoa(i)})
		}
	}
	f := newForm(catalog, class, &a.facts)
	if f.hasPointees() && !f.isOrderedLike(f) {
		return BareForm(f.String(), "it has pointers, and its entries store them in different orders")
	}
	return FitForm(f.String(), t, "its branches do not hold just the members that its class describes")
}

// adopt moves lessons from a site within a branch to its site in the whole object. Lessons about a class keep their site.
func (a *Assembly) adopt(about subject, lessons []lesson) {
	branch := about.site
	if end := strings.IndexAny(string(branch), "/[;"); end >= 0 {
		branch = branch[:end]
	}
	if place, isPlaced := a.places[branch]; isPlaced {
		about.site = place + about.site[len(branch):]
	} else if branch != "" && !slices.Contains([]byte("*="), branch[0]) {
		return
	}
	if about.topic == hasVersion {
		delete(a.facts.known, about) // the version in the data overrides the version of the branch
	}
	for _, l := range lessons {
		l.subject = about
		a.facts.add(l)
	}
}
