package write

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// leafType is a type that a leaf can have.
type leafType struct {
	cpp  string
	kind schema.Kind
	// code is its letter in a leaf list, and class that of its leaves.
	code, class string
}

// leafTypes has the usual type of each kind before any other.
var leafTypes = []leafType{
	{"bool", schema.Bool, "O", "TLeafO"},
	{"char", schema.Int8, "B", "TLeafB"}, {"unsigned char", schema.Uint8, "b", "TLeafB"},
	{"short", schema.Int16, "S", "TLeafS"}, {"unsigned short", schema.Uint16, "s", "TLeafS"},
	{"int", schema.Int32, "I", "TLeafI"}, {"unsigned int", schema.Uint32, "i", "TLeafI"},
	{"Long64_t", schema.Int64, "L", "TLeafL"}, {"ULong64_t", schema.Uint64, "l", "TLeafL"},
	{"float", schema.Float32, "F", "TLeafF"}, {"double", schema.Float64, "D", "TLeafD"},
	{"char*", schema.String, "C", "TLeafC"},
	{"long", schema.Int64, "G", "TLeafG"}, {"unsigned long", schema.Uint64, "g", "TLeafG"},
	{"Float16_t", schema.Float32, "f", "TLeafF16"}, {"Double32_t", schema.Float64, "d", "TLeafD32"},
}

func usualLeafType(kind schema.Kind) leafType {
	return leafTypes[slices.IndexFunc(leafTypes, func(t leafType) bool { return t.kind == kind })]
}

func (t leafType) isPacked() bool { return t.code == "f" || t.code == "d" }

// leaf is a number, a fixed array or a C string, or a counted array of numbers or of fixed arrays.
type leaf struct {
	leafType
	name string
	// item is the type of the value or, if the leaf is counted, of each item.
	item      *schema.Type
	isCounted bool
	// limits are the range and bits of a packed type, such as "[0,1,12]".
	limits string
	branch *branch

	// recorded is the name of the counter that the leaf had, if any. counter is chosen when the tree is closed.
	recorded string
	counter  *leaf
	// isCounter says that some leaf has this one as its counter, and mayCount that some leaf may.
	isCounter, mayCount bool
	tally
}

// newLeaf returns a leaf of the usual type for some values, or nil if no leaf can hold them.
func newLeaf(name string, t *schema.Type) *leaf {
	l := &leaf{name: leafName(name), item: t, isCounted: t.Kind == schema.List}
	if l.isCounted {
		l.item = t.Elem
	}
	if !l.item.Kind.IsNumber() && t.Kind != schema.String {
		return nil
	}
	l.leafType = usualLeafType(l.item.Kind)
	return l
}

// leafName replaces the characters that have a meaning in a leaf list.
var leafName = strings.NewReplacer("[", "_", "]", "_", "/", "_", ":", "_", "\x00", "_").Replace

func (l *leaf) plan() wire.Plan {
	if l.kind == schema.String {
		return wire.Text
	}
	return wire.Number(l.cpp, l.limits, l.item.Dims...)
}

// axes returns the brackets that follow the leaf's name.
func (l *leaf) axes() string {
	var text strings.Builder
	if l.counter != nil {
		text.WriteString("[" + l.counter.name + "]")
	}
	for _, d := range l.item.Dims {
		text.WriteString("[" + strconv.Itoa(d) + "]")
	}
	return text.String()
}

// spec returns the leaf's part of a leaf list.
func (l *leaf) spec() string { return l.name + l.axes() + "/" + l.code + l.limits }

// title returns the title of the TLeaf, from which ROOT takes the axes and the range.
func (l *leaf) title() string {
	if l.limits != "" {
		return l.spec()
	}
	return l.name + l.axes()
}

// setLeaves makes a branch a plain one.
func (b *branch) setLeaves(leaves ...*leaf) *branch {
	var plans []wire.Plan
	for _, l := range leaves {
		l.branch = b
		plans = append(plans, l.plan())
	}
	b.leaves = leaves
	b.encoder = wire.LeafEntries(b.t, plans)
	return b
}

// leafListStart starts the class of a product that has several leaves: "struct { int n; float[n] x; }".
const leafListStart = "struct {"

// declaration is the C++ type of one leaf, as the class of a product gives it: "float[n][3]".
type declaration struct {
	leafType
	// firstAxis is what the first brackets hold, if there are any.
	firstAxis string
}

// declarations returns the leaves that a product's class declares, or nil if it is no such class.
func declarations(class string) (leaves []declaration) {
	texts := []string{class}
	members, isList := strings.CutPrefix(class, leafListStart+" ")
	if isList {
		texts = strings.Split(strings.TrimSuffix(members, "; }"), "; ")
	}
	for _, text := range texts {
		var found declaration
		for _, t := range leafTypes {
			rest, ok := strings.CutPrefix(text, t.cpp)
			if ok && (rest == "" || rest[0] == '[' || rest[0] == ' ' && isList) {
				found.leafType = t
				if strings.HasPrefix(rest, "[") {
					found.firstAxis, _, _ = strings.Cut(rest[1:], "]")
				}
			}
		}
		if found.cpp == "" {
			return nil
		}
		leaves = append(leaves, found)
	}
	return leaves
}

// leafSpec is one part of a leaf list.
type leafSpec struct{ name, axes, code, limits string }

var leafSpecPattern = regexp.MustCompile(`^([^\[\]/]+)((?:\[[^\[\]]*\])*)(?:/([OBbSsIiLlGgFDfdC])(\[[^\[\]]*\])?)?$`)

// parseLeafList returns nil if a text is not a leaf list of n leaves. A leaf without a type has that of the one before.
func parseLeafList(text string, n int) (specs []leafSpec) {
	code := ""
	for part := range strings.SplitSeq(text, ":") {
		match := leafSpecPattern.FindStringSubmatch(part)
		if match == nil {
			return nil
		}
		if match[3] != "" {
			code = match[3]
		}
		specs = append(specs, leafSpec{match[1], match[2], code, match[4]})
	}
	if len(specs) != n {
		return nil
	}
	return specs
}

// leafBranch returns the branch of a product that came from leaves, or nil for any other product.
// The leaf list that made the branch may be unknown, and any other text in its place.
func leafBranch(p *schema.Product, leafList string) *branch {
	declared := declarations(p.Class)
	fields := []schema.Field{{Name: p.Name, Type: p.Type}}
	if strings.HasPrefix(p.Class, leafListStart) {
		fields = p.Type.Fields
	}
	if declared == nil || len(declared) != len(fields) {
		return nil
	}
	specs := parseLeafList(leafList, len(fields))
	var leaves []*leaf
	for i, field := range fields {
		l := newLeaf(field.Name, field.Type)
		if l == nil || l.isCounted && field.Type.Optional {
			return nil
		}
		d := declared[i]
		hasSpec := specs != nil && specs[i].code == d.code
		// A packed type whose range is unknown is written in full, which loses nothing.
		if d.kind == l.kind && (hasSpec || !d.isPacked()) {
			l.leafType = d.leafType
		}
		if hasSpec && l.isPacked() {
			l.limits = specs[i].limits
		}
		if hasSpec {
			l.name = specs[i].name
		}
		if l.isCounted {
			l.recorded = d.firstAxis
		}
		leaves = append(leaves, l)
	}
	return (&branch{name: p.Name, title: p.Title, t: p.Type}).setLeaves(leaves...)
}

// leafTitle returns the title of a plain branch. It keeps the product's title, unless that is empty, or is a leaf list
// that no longer holds.
func (b *branch) leafTitle() string {
	var own []string
	specs := parseLeafList(b.title, len(b.leaves))
	isStale := b.title == ""
	for i, l := range b.leaves {
		own = append(own, l.spec())
		if specs != nil && specs[i].name == l.name {
			hasOtherAxes := specs[i].axes != l.axes() && specs[i].axes != "" && l.kind != schema.String
			isStale = isStale || hasOtherAxes || specs[i].code != "" && specs[i].code != l.code
		}
	}
	if isStale {
		return strings.Join(own, ":")
	}
	return b.title
}
