package dataset

import (
	"maps"

	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/schema"
)

// attributesOf returns the attributes of a whole file. Only HDF5 files have any.
func attributesOf(f *input.File) schema.Attributes {
	if f.Conversion == nil || f.Conversion.HDF5 == nil {
		return nil
	}
	return f.Conversion.HDF5.Attributes()
}

// addAttributes takes in the attributes of one more file.
func (d *Dataset) addAttributes(own schema.Attributes) {
	if d.hasAttributes {
		own = commonAttributes(d.Attributes, own)
	}
	d.Attributes = own
	d.hasAttributes = true
}

// commonAttributes returns the attributes that have the same value in both. Any other is not true of the joined events.
func commonAttributes(a, b schema.Attributes) schema.Attributes {
	common := maps.Clone(a)
	maps.DeleteFunc(common, func(name string, value any) bool { return b[name] != value })
	return common.With(nil)
}
