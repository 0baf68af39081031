package write

import (
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/kept"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// attach keeps an object such as Events@fAliases for the tree that it belongs to, and reports whether it could.
// Friends, an index and a table of references are never attached: they count entries, which an export may have changed.
func (f *File) attach(o *events.Object) bool {
	last := len(o.Path) - 1
	at := strings.LastIndexByte(o.Path[last], '@')
	if at < 0 {
		return false
	}
	path := append(slices.Clone(o.Path[:last]), o.Path[last][:at])
	name := o.Path[last][at+1:]
	if !f.willHaveTree(path) {
		return false
	}
	var value any
	weight := kept.Member(&o.Value, "value")
	if name == "fWeight" && weight != nil && weight.Type.Equal(schema.Of(schema.Float64)) {
		value = weight.Float(0)
	} else if name == "fAliases" || name == "fUserInfo" {
		if list := f.listOf(&o.Value); list != nil {
			value = list
		}
	}
	if value != nil {
		f.attached = append(f.attached, attachment{path, name, value})
	}
	return value != nil
}

// attachment is a member of a TTree that has yet to be written.
type attachment struct {
	tree   []string
	member string
	value  any
}

func (f *File) willHaveTree(path []string) bool {
	return slices.ContainsFunc(f.options.Trees, func(t TreeSize) bool { return slices.Equal(t.Path, path) })
}

// listOf returns a TList that was kept as bytes, or nil if the list cannot be written inside another object.
func (f *File) listOf(record *events.Column) *wire.Instance {
	if record == nil {
		return nil
	}
	object := kept.Member(record, kept.Bytes)
	keyLen := kept.Member(record, kept.KeyLength)
	if object == nil || !object.Type.Kind.IsBytes() || keyLen == nil || keyLen.Type.Kind != schema.Int32 {
		return nil
	}
	return wire.MovableList(f.catalog, object.Bytes(0), int(keyLen.Int(0)))
}
