package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"example.org/root2h5/schema"
)

// BranchNote holds what a product's class, title and type do not show about its branch.
// As JSON, it is [schema.Product.Branch].
type BranchNote struct {
	// Leaves is the leaf list of a plain branch, such as "x[n]/d[0,1,12]".
	Leaves string `json:"leaves,omitempty"`
	// OwnStreamer says that each entry was written by the Streamer function of its class.
	OwnStreamer bool `json:"own_streamer,omitempty"`
	// NamesClass says that each entry starts with the name of its class. It is noted only for opaque entries.
	NamesClass bool `json:"names_class,omitempty"`
	// Headerless are the classes within the product that write their members without a header.
	Headerless []string `json:"headerless,omitempty"`
	// Split is set for a product that was split.
	Split *Split `json:"split,omitempty"`
	// Version and Checksum are those of the class. They are noted only for opaque entries.
	Version  int    `json:"version,omitempty"`
	Checksum uint32 `json:"checksum,omitempty"`
}

// String returns the note as JSON, or nothing if it is empty.
func (n BranchNote) String() string {
	if reflect.ValueOf(n).IsZero() {
		return ""
	}
	text, _ := json.Marshal(n) // nothing in it can fail to be encoded
	return string(text)
}

// ParseBranchNote is the inverse of [BranchNote.String].
func ParseBranchNote(text string) (note BranchNote, err error) {
	if err := json.Unmarshal([]byte(cmp.Or(text, "{}")), &note); err != nil {
		return note, fmt.Errorf("the note on its branch: %w", err)
	}
	return note, nil
}

// Headerless returns the classes that the data has shown to have no header, for a [BranchNote].
func (k *Compiler) Headerless() []string {
	return slices.Compact(slices.Sorted(slices.Values(k.headerless)))
}

// ObjectBranch describes a branch that holds whole objects of one class.
type ObjectBranch struct {
	*Entries
	Class string
	// BranchNote has the version of the class, and says how the entries are written.
	BranchNote
	// MayPointToItself says that the entries can hold pointers to their own object, and IsTObject that it is a TObject.
	MayPointToItself, IsTObject bool
	// Top is set if the product can be split as its note says. Entries is then not needed.
	Top *Part
	// LacksMembers says that the type lacks some members of the class. They are written as zero or empty.
	LacksMembers bool
}

// NewObjectBranch returns the branch of a name that holds values of a type as objects of a class.
// It fails if the catalog does not describe the class, or if the class cannot hold the type.
func NewObjectBranch(catalog *Catalog, name, class string, t *schema.Type, note BranchNote) (*ObjectBranch, error) {
	b := &ObjectBranch{Class: class, BranchNote: note}
	item, isClones := strings.CutPrefix(class, "TClonesArray<")
	if isClones {
		b.Class = "TClonesArray"
	}
	if t.Kind == schema.Opaque {
		b.Entries = &Entries{value: Rest(t.Reason)}
		b.identify(catalog, catalog.Find(class, note.Version, note.Checksum))
		return b, nil
	}
	// ROOT does not describe a container of one's own if it is split. Its branches are the same as a vector's.
	isUnknown := NewCompiler(catalog, new(Facts)).isUnknown(b.Class)
	if isUnknown && note.Split != nil && t.Kind == schema.List && t.Elem.Class != "" {
		vector, err := NewObjectBranch(catalog, name, "vector<"+t.Elem.Class+" >", t, note)
		if err == nil && vector.Top != nil {
			vector.Class = class
			return vector, nil
		}
	}
	for _, allowsAbsent := range []bool{false, true} {
		for known := catalog; known != nil; known = known.unrevised {
			facts := &Facts{headerless: note.Headerless}
			if isClones {
				facts.add(lesson{subject: subject{clonesOf, rootSite}, detail: strings.TrimSuffix(item, ">")})
			}
			f := &fitter{catalog: known, facts: facts, ancestors: map[string]map[string]bool{}, allowsAbsent: allowsAbsent}
			fitted := *b
			if f.product(b.Class, t) && fitted.compile(known, facts, t) {
				if note.Split != nil {
					fitted.Top = splitParts(NewCompiler(known, facts), name, note.Split, t)
				}
				return &fitted, nil
			}
		}
	}
	if t.Optional {
		return nil, errors.New("some entries lack it")
	}
	if isUnknown {
		return nil, fmt.Errorf("no input describes %s", class)
	}
	return nil, fmt.Errorf("its values are not just those of %s", class)
}

// compile makes the plan of the entries, and reports whether it has the type.
func (b *ObjectBranch) compile(catalog *Catalog, facts *Facts, t *schema.Type) bool {
	if last := len(t.Fields) - 1; last >= 0 && t.Fields[last].Name == schema.TablesName {
		for _, table := range t.Fields[last].Type.Fields {
			facts.tableOrder = append(facts.tableOrder, table.Name)
		}
	}
	k := NewCompiler(catalog, facts)
	streamer := catalog.Find(b.Class, 0, 0)
	versions := facts.versions(rootSite)
	if len(versions) > 0 {
		streamer = versions[0]
	}
	b.identify(catalog, streamer)
	b.OwnStreamer = b.OwnStreamer || len(versions) > 1
	b.Entries = &Entries{}
	if b.OwnStreamer {
		b.value = k.value(b.Class, rootSite)
	} else {
		b.value = k.Unsplit(b.Class, b.Version, b.Checksum, rootSite)
	}
	var planned *schema.Type
	planned, b.tables = k.Finish(b.value.Type)
	b.MayPointToItself = b.tables != nil
	for about := range facts.known {
		b.LacksMembers = b.LacksMembers || facts.hasExtra(about.site, absent) || facts.hasExtra(about.site, unwritten)
	}
	return planned.Equal(t)
}

// identify sets what the branch says about its class. The description may be nil.
func (b *ObjectBranch) identify(catalog *Catalog, s *Streamer) {
	const containerVersion, stringVersion, clonesVersion = 6, 2, 4
	_, isContainer := catalog.ItemType(b.Class)
	isKeptAsBytes := b.Entries != nil && b.value.Type.Kind == schema.Opaque
	switch {
	case isKeptAsBytes && b.Version != 0:
	case s != nil:
		b.Version = s.Version
		b.Checksum = s.Checksum
	case isContainer:
		b.Version = containerVersion
	case isString(b.Class), b.Class == "TString":
		b.Version = stringVersion
	case b.Class == "TClonesArray":
		b.Version = clonesVersion
	default:
		b.Version = 1
	}
	ancestors := catalog.ancestors(b.Class)
	b.IsTObject = ancestors["TObject"]
	hasOwn := isSpecial(b.Class) && b.Class != "TObject" ||
		slices.ContainsFunc(ownStreamers, func(class string) bool { return ancestors[class] })
	b.OwnStreamer = !isContainer && (b.OwnStreamer || hasOwn)
}

// NewVectorBranch returns the branch of a class that is vectors, at any depth, of numbers or strings.
func NewVectorBranch(class string, t *schema.Type) *ObjectBranch {
	vectors := &frame{inner: barePlan(t).Codec, version: streamerInfoVersion}
	b := &ObjectBranch{Class: class, Entries: &Entries{value: Plan{Type: t, Codec: vectors}}}
	b.identify(NewCatalog(), nil)
	return b
}
