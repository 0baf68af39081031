package rootio

import (
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/internal/root/rntuple"
)

// attributesSuffix follows the name of an RNTuple, in the name of the directory of its attribute sets.
const attributesSuffix = "@attributes"

// Contents lists all that the file holds. Unless a key is Unreadable, it is a tree or an object. The list differs from
// [File.Keys] in these ways:
//   - [File.Object] reads every class. Its value has ROOT's bytes, unless it is a plain histogram, parameter or text.
//   - A TList or other collection is replaced by its items, as if it were a directory.
//   - An older cycle is listed as "name;cycle", unless a later cycle has all its data, as it has after an automatic save.
//   - An RNTuple is followed by its attribute sets, as the trees "name@attributes/set".
//
// [AttachedObjects] lists the rest, once a tree is open.
func (f *File) Contents() []*Key {
	var keys []*Key
	for _, highest := range f.Keys {
		for _, key := range f.distinctCycles(highest) {
			key.keepsAll = true
			switch {
			case key.Unreadable != "":
				keys = append(keys, key)
			case key.isRNTuple():
				keys = append(keys, key)
				keys = append(keys, f.attributeSets(key)...)
			default:
				keys = append(keys, f.expand(key)...)
			}
		}
	}
	return keys
}

// attributeSets leaves any error to show when the RNTuple is opened.
func (f *File) attributeSets(owner *Key) (keys []*Key) {
	anchor, err := f.record(owner)
	if err != nil {
		return nil
	}
	for _, set := range rntuple.LinkedSets(f.bytes, anchor) {
		key := &Key{Path: append(withSuffix(owner.Path, attributesSuffix), set.Name), Class: rntupleClass, anchor: set.Anchor}
		if set.Err != nil {
			key.Unreadable = fmt.Sprint("the attribute set cannot be read: ", set.Err)
		}
		keys = append(keys, key)
	}
	return keys
}

// withSuffix returns a copy of a path, with a longer last name.
func withSuffix(path []string, suffix string) []string {
	longer := slices.Clone(path)
	longer[len(longer)-1] += suffix
	return longer
}

// IsSideTree reports whether a path from [File.Contents] is that of an older cycle or of an attribute set, or is inside one.
func IsSideTree(path []string) bool {
	return slices.ContainsFunc(path, func(name string) bool {
		withoutNumber := strings.TrimRight(name, "0123456789")
		return withoutNumber != name && strings.HasSuffix(withoutNumber, ";") || strings.HasSuffix(name, attributesSuffix)
	})
}
