package write

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/kept"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// AddObject implements [events.StoreWriter]. An object that a ROOT file cannot hold is listed in the [Report].
func (f *File) AddObject(o *events.Object) error {
	if f.open != nil {
		return errOpenTree
	}
	if len(o.Path) > 0 && f.attach(o) {
		return nil
	}
	if reason := WhyLeftOut(f.catalog, o, f.isObject); reason != "" {
		f.LeftOut = append(f.LeftOut, Remark{o.Path, o.Class, reason})
		return nil
	}
	if err := f.writeObject(o); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(o.Path, "/"), err)
	}
	return nil
}

// isObject reports whether a path is, or will be, that of a key which is not a directory.
func (f *File) isObject(path []string) bool {
	if f.willHaveTree(path) {
		return true
	}
	d := f.directories[0]
	for _, name := range path {
		child, exists := d.named[name]
		if child == nil {
			return exists
		}
		d = child
	}
	return false
}

// WhyLeftOut returns the reason why a file cannot hold an object, or "" if it can.
// isObject reports whether a path is that of one of the file's trees or objects.
func WhyLeftOut(catalog *wire.Catalog, o *events.Object, isObject func(path []string) bool) string {
	if name := o.Path[len(o.Path)-1]; strings.Contains(name, "@f") || strings.HasSuffix(name, kept.Whole) {
		return "of what is attached, only aliases, a weight, and user info that is decoded and equal in all inputs are exported"
	}
	for i, name := range o.Path {
		if checkName(name) != nil {
			return fmt.Sprintf("a ROOT key cannot be called %q", name)
		}
		if i > 0 && isObject(o.Path[:i]) {
			return "it is part of " + strings.Join(o.Path[:i], "/") + ", which is exported without it"
		}
	}
	t := o.Value.Type
	object := kept.Member(&o.Value, kept.Bytes)
	keyLen := kept.Member(&o.Value, kept.KeyLength)
	inputs := kept.Member(&o.Value, kept.Inputs)
	switch {
	case object != nil && object.Type.Kind == schema.List, t.Kind == schema.List, len(t.Dims) > 0:
		return "it differs between the inputs"
	case inputs != nil && inputs.Type.Kind == schema.Int64 && inputs.Int(0) > 1:
		return "it is a sum, and its bytes are those of one input"
	case object != nil && object.Type.Kind.IsBytes() && keyLen != nil && keyLen.Type.Kind == schema.Int32:
		if !(&key{class: o.Class, name: o.Path[len(o.Path)-1]}).fitTo(int(keyLen.Int(0))) {
			return "its key cannot have the length that its references count from"
		}
	case t.Class == events.HistogramClass, t.Kind == schema.String:
	case !strings.HasPrefix(o.Class, "TParameter<") || !catalog.Describes(o.Class) || !t.Kind.IsNumber():
		return "it is not a histogram, a parameter or a text, and its bytes were not kept"
	}
	return ""
}

func (f *File) writeObject(o *events.Object) error {
	if kept.Member(&o.Value, kept.Bytes) != nil {
		return f.writeBytes(o)
	}
	instance, err := instanceOf(o)
	if err != nil {
		return err
	}
	d, k, err := f.newKey(o.Path, instance.Class, o.Title)
	if err != nil {
		return err
	}
	functions := kept.Member(&o.Value, kept.Functions)
	if list := f.listOf(functions); list != nil {
		instance.Members["fFunctions"] = list
	} else if functions != nil {
		const reason = "these fits have parts that are not decoded, or differ between the inputs"
		f.LeftOut = append(f.LeftOut, Remark{append(slices.Clone(o.Path), kept.Functions), "TList", reason})
	}
	f.streamers.AddClass(instance.Class)
	d.keys = append(d.keys, k)
	return f.writeInstance(k, instance)
}

// Comparable returns an object without what may differ between it and its export.
func Comparable(o *events.Object) *events.Object {
	if object := kept.Member(&o.Value, kept.Bytes); object != nil {
		return &events.Object{Path: o.Path, Class: o.Class, Value: *object}
	}
	if o.Value.Type.Class == events.HistogramClass {
		return comparableHistogram(o)
	}
	if o.Value.Type.Kind == schema.String {
		return &events.Object{Path: o.Path, Class: "text", Value: o.Value}
	}
	return o
}

// writeBytes writes an object as it was streamed. Its references count from the start of its key, which therefore
// has to have the length that it had.
func (f *File) writeBytes(o *events.Object) error {
	d, k, err := f.newKey(o.Path, o.Class, o.Title)
	if err != nil {
		return err
	}
	if !k.fitTo(int(kept.Member(&o.Value, kept.KeyLength).Int(0))) {
		return errors.New("its key cannot have the length that its references count from")
	}
	d.keys = append(d.keys, k)
	return f.writeCompressed(k, kept.Member(&o.Value, kept.Bytes).Bytes(0))
}

// instanceOf rebuilds a histogram, a parameter or a text from its value.
func instanceOf(o *events.Object) (*wire.Instance, error) {
	t := o.Value.Type
	m := wire.Members{"fName": o.Path[len(o.Path)-1], "fTitle": o.Title}
	instance := &wire.Instance{Class: o.Class, Members: m}
	switch {
	case t.Class == events.HistogramClass:
		return histogramOf(o)
	case t.Kind == schema.String && o.Class == "TNamed":
		m["fTitle"] = string(o.Value.Bytes(0))
	case t.Kind == schema.String && (o.Class == "string" || o.Class == "TString"):
		m[o.Class] = string(o.Value.Bytes(0))
	case t.Kind == schema.String:
		instance.Class = "TObjString"
		m["fString"] = string(o.Value.Bytes(0))
	case t.Kind.IsFloat():
		m["fVal"] = o.Value.Float(0)
	default:
		m["fVal"] = o.Value.Int(0)
	}
	return instance, nil
}
