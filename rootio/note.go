package rootio

import (
	"slices"
	"strings"

	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// leafCodes gives the letters of C++ types in a leaf list.
var leafCodes = map[string]string{
	"bool": "O", "char": "B", "unsigned char": "b", "short": "S", "unsigned short": "s", "int": "I", "unsigned int": "i",
	"Long64_t": "L", "ULong64_t": "l", "long": "G", "unsigned long": "g", "float": "F", "double": "D",
	"Float16_t": "f", "Double32_t": "d", "char*": "C",
}

// note returns the [schema.Product.Branch] of a top-level branch whose values have a type.
// A raw branch has whole entries as its values.
func (b *branch) note(t *schema.Type, isRaw bool, headerless []string) string {
	if b.class == "" {
		return wire.BranchNote{Leaves: unusualLeaves(b)}.String()
	}
	isObject := len(b.leaves) == 1 && b.leaves[0].class == "TLeafObject" && len(b.children) == 0
	n := wire.BranchNote{OwnStreamer: b.role == roleOwnStreamer || isObject, Headerless: headerless, Split: splitOf(b)}
	if t.Kind == schema.Opaque {
		n.NamesClass = isRaw && isObject && b.leaves[0].namesClass
		n.Version = b.version
		n.Checksum = b.checksum
	}
	return n.String()
}

// unusualLeaves returns the leaves of a branch as a leaf list without axes, if a leaf has a packed type or if the only
// leaf is not named after the branch. Otherwise the product's name and class say all there is to know.
func unusualLeaves(b *branch) string {
	isPacked := func(l *leaf) bool { return l.class == "TLeafF16" || l.class == "TLeafD32" }
	isRenamed := len(b.leaves) == 1 && b.leaves[0].name != b.name
	if !isRenamed && !slices.ContainsFunc(b.leaves, isPacked) {
		return ""
	}
	var specs []string
	for _, l := range b.leaves {
		spec := l.name + "/" + leafCodes[l.typeName()]
		if isPacked(l) {
			if brackets := l.title[max(0, strings.LastIndexByte(l.title, '[')):]; strings.Contains(brackets, ",") {
				spec += brackets
			}
		}
		specs = append(specs, spec)
	}
	return strings.Join(specs, ":")
}

// splitOf returns the branches of a split product, or nil if it is not split, or not only into TBranchElements.
func splitOf(top *branch) *wire.Split {
	if len(top.children) == 0 && !top.isCollection() {
		return nil
	}
	for b := range top.all() {
		if b.kind != "TBranchElement" {
			return nil
		}
	}
	split := &wire.Split{}
	indices := map[wire.SplitClass]int{}
	indexOf := func(class wire.SplitClass) int {
		if _, known := indices[class]; !known {
			indices[class] = len(split.Classes)
			split.Classes = append(split.Classes, class)
		}
		return indices[class]
	}
	var describe func(b *branch, above string) wire.SplitBranch
	describe = func(b *branch, above string) wire.SplitBranch {
		shared := 0
		if strings.HasPrefix(b.name, above) {
			shared = len(above)
		}
		described := wire.SplitBranch{
			Name: b.name[shared:], Shared: shared, Member: b.member, Role: b.role, Code: b.code,
			Class:  indexOf(wire.SplitClass{Name: b.class, Version: b.version, Checksum: b.checksum}),
			Parent: indexOf(wire.SplitClass{Name: b.parentClass}), Items: indexOf(wire.SplitClass{Name: b.itemClass}),
		}
		for _, child := range b.children {
			described.Branches = append(described.Branches, describe(child, b.name))
		}
		return described
	}
	split.Top = describe(top, top.name)
	return split
}
