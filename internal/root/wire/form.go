package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"example.org/root2h5/schema"
)

// form holds everything needed to compile the plan of one product as a whole object. As JSON, it is [schema.Product.Form].
type form struct {
	Class string `json:"class"`
	// Bare, if not empty, says why the product is written by its type alone. The fields below are then empty.
	Bare string `json:"bare,omitempty"`
	// Classes and Numbers are the part of a catalog that the plan needs.
	Classes []*Streamer    `json:"classes,omitempty"`
	Numbers map[string]int `json:"numbers,omitempty"`
	Facts   []fact         `json:"facts,omitempty"`
}

// fact is a lesson as a form stores it. A fact about a version has the class as its detail.
type fact struct {
	Topic    topic  `json:"topic"`
	Site     site   `json:"site,omitempty"`
	Detail   string `json:"detail,omitempty"`
	Version  int    `json:"version,omitempty"`
	Checksum uint32 `json:"checksum,omitempty"`
}

func (f *form) isClass() bool { return f.Class != "" && f.Bare == "" }

func (f *form) String() string {
	text, _ := json.Marshal(f) // nothing in it can fail to be encoded
	return string(text)
}

func parseForm(text string) (*form, error) {
	f := new(form)
	if text == "" {
		return f, nil
	}
	if err := json.Unmarshal([]byte(text), f); err != nil {
		return nil, fmt.Errorf("the description of its class: %w", err)
	}
	isImpossible := slices.ContainsFunc(f.Classes, func(s *Streamer) bool {
		return s == nil || slices.ContainsFunc(s.Elements, func(e Element) bool { return !arePossible(e.Dims) })
	})
	for _, code := range f.Numbers {
		isImpossible = isImpossible || !isNumberCode(code)
	}
	if isImpossible {
		return nil, fmt.Errorf("the description of %s is impossible", f.Class)
	}
	return f, nil
}

func arePossible(dims []int) bool {
	const mostAxes = 5
	room := math.MaxInt32
	for _, d := range dims {
		if d < 1 || d > room {
			return false
		}
		room /= d
	}
	return len(dims) <= mostAxes
}

// compile returns the rows of the form, and the type that they hold.
func (f *form) compile() (*Rows, *schema.Type) {
	catalog := NewCatalog(f.Classes...)
	facts := new(Facts)
	catalog.numbers = f.Numbers
	for _, known := range f.Facts {
		l := lesson{subject: subject{known.Topic, known.Site}, detail: known.Detail}
		if l.topic == hasVersion {
			l.streamer = catalog.Find(known.Detail, known.Version, known.Checksum)
			if l.streamer == nil {
				continue
			}
		}
		facts.add(l)
	}
	k := NewCompiler(catalog, facts)
	rows := &Rows{value: k.product(f.Class)}
	t, tables := k.Finish(rows.value.Type)
	rows.tables = tables
	rows.byBranch = tables != nil && len(f.branchOrder()) > 0
	return rows, t
}

func (f *form) branchOrder() []fact {
	return slices.DeleteFunc(slices.Clone(f.Facts), func(known fact) bool { return known.Topic != inBranch })
}

func (f *form) hasPointees() bool {
	return slices.ContainsFunc(f.Facts, func(known fact) bool { return known.Topic == pointsTo })
}

// isOrderedLike reports whether two forms meet their pointers in the same order, as far as their facts show.
func (f *form) isOrderedLike(other *form) bool {
	return slices.Equal(f.branchOrder(), other.branchOrder()) && !slices.ContainsFunc(f.Facts, func(known fact) bool {
		return known.Detail == seenWhole && slices.Contains(other.Facts, fact{Topic: hasExtra, Site: known.Site, Detail: seenMemberwise})
	})
}

func (f *form) sortFacts() {
	slices.SortFunc(f.Facts, func(a, b fact) int {
		return cmp.Or(cmp.Compare(a.Site, b.Site), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Detail, b.Detail),
			cmp.Compare(a.Version, b.Version), cmp.Compare(a.Checksum, b.Checksum))
	})
	f.Facts = slices.Compact(f.Facts)
}

// newForm returns the form of a class, with those of the catalog's descriptions that its plan needs.
func newForm(catalog *Catalog, class string, facts *Facts) *form {
	watched := *catalog
	watched.ancestry = nil
	watched.used = map[string]bool{}
	k := NewCompiler(&watched, facts)
	k.Finish(k.product(class).Type)
	f := &form{Class: class, Numbers: map[string]int{}}
	for _, name := range slices.Sorted(maps.Keys(watched.used)) {
		if code := catalog.numbers[name]; code != 0 && numberCodes[name] == 0 {
			f.Numbers[name] = code
		}
		for _, s := range catalog.classes[name] {
			f.Classes = append(f.Classes, withoutRemarks(*s))
		}
	}
	for _, lessons := range facts.known {
		for _, l := range lessons {
			known := fact{Topic: l.topic, Site: l.site, Detail: l.detail}
			if s := l.streamer; s != nil {
				known.Detail = s.Name
				known.Version = s.Version
				known.Checksum = s.Checksum
			}
			f.Facts = append(f.Facts, known)
		}
	}
	f.sortFacts()
	return f
}

// withoutRemarks leaves out the comments that say nothing about how a member is written.
func withoutRemarks(s Streamer) *Streamer {
	s.Elements = slices.Clone(s.Elements)
	for i := range s.Elements {
		e := &s.Elements[i]
		isPacked := e.Code < countedArray+fixedArray && (e.Code%fixedArray == codeDouble32 || e.Code%fixedArray == codeFloat16)
		if !isPacked && e.Name != "This" && !strings.HasPrefix(e.Title, "||") {
			e.Title = ""
		}
	}
	return &s
}

// BareForm replaces a form by one that writes the product by its type alone, and says why.
// A form that is bare or empty stays as it is.
func BareForm(text, why string) string {
	f, err := parseForm(text)
	if err == nil && f.isClass() {
		return BareFormOf(f.Class, why)
	}
	return text
}

// BareFormOf returns the form that writes a product of a class by its type alone, and says why.
func BareFormOf(class, why string) string { return (&form{Class: class, Bare: why}).String() }

// WhyBare returns the reason why a product that is a class is not written as one, or nothing.
func WhyBare(text string) string {
	if f, err := parseForm(text); err == nil {
		return f.Bare
	}
	return ""
}

// FitForm returns a form if it gives the type, and otherwise its [BareForm].
func FitForm(text string, t *schema.Type, why string) string {
	if _, err := NewRows(t, text); err != nil {
		return BareForm(text, why)
	}
	return text
}

// MergeForms joins the forms that two inputs have for one product. It returns a bare form if they disagree.
// The result may not fit the merged type: see [FitForm].
func MergeForms(first, second string) string {
	if first == second {
		return first
	}
	a, errA := parseForm(first)
	b, errB := parseForm(second)
	switch {
	case errA != nil || a.Bare != "":
		return first
	case errB != nil || b.Bare != "":
		return second
	case classKey(a.Class) != classKey(b.Class):
		return BareForm(cmp.Or(first, second), "its class differs between the inputs")
	case a.hasPointees() && b.hasPointees() && (!a.isOrderedLike(b) || !b.isOrderedLike(a)):
		return BareForm(first, "it has pointers, and the inputs store them in different orders")
	}
	if class := a.addClasses(b); class != "" {
		return BareForm(first, "the inputs describe "+class+" differently")
	}
	if a.Numbers == nil {
		a.Numbers = map[string]int{}
	}
	maps.Copy(a.Numbers, b.Numbers)
	a.Facts = append(a.Facts, b.Facts...)
	a.sortFacts()
	return a.String()
}

// addClasses adds the classes that only the other form has. If the forms disagree on a class, it stops and returns its name.
func (f *form) addClasses(other *form) (disputed string) {
	own := NewCatalog(f.Classes...).classes
	others := NewCatalog(other.Classes...).classes
	for _, key := range slices.Sorted(maps.Keys(others)) {
		switch {
		case own[key] == nil:
			f.Classes = append(f.Classes, others[key]...)
		case !slices.EqualFunc(own[key], others[key], (*Streamer).isWrittenLike):
			return own[key][0].Name
		}
	}
	return ""
}

// isWrittenLike compares two descriptions of a class. The checksum covers the members, though not always their ranges.
func (s *Streamer) isWrittenLike(other *Streamer) bool {
	return (s.Unversioned || s.Version == other.Version && s.Checksum == other.Checksum) &&
		slices.EqualFunc(s.Elements, other.Elements, func(a, b Element) bool {
			return a.Name == b.Name && a.Code == b.Code && a.Title == b.Title && slices.Equal(a.Dims, b.Dims)
		})
}
