package rootio

import (
	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/kept"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// graphMembers has ROOT's name and ours for the arrays that the classes of graphs may have.
var graphMembers = [][2]string{
	{"fX", "x"}, {"fY", "y"}, {"fZ", "z"},
	{"fEX", "ex"}, {"fEY", "ey"}, {"fEZ", "ez"},
	{"fEXlow", "ex_low"}, {"fEXhigh", "ex_high"}, {"fEYlow", "ey_low"}, {"fEYhigh", "ey_high"}, {"fEZlow", "ez_low"}, {"fEZhigh", "ez_high"},
	{"fEXlowd", "ex_low_bend"}, {"fEXhighd", "ex_high_bend"}, {"fEYlowd", "ey_low_bend"}, {"fEYhighd", "ey_high_bend"},
	{"fExL", "ex_low"}, {"fExH", "ex_high"}, {"fEyL", "ey_low"}, {"fEyH", "ey_high"},
}

var errShape = &UnsupportedError{"its arrays do not have the size that it gives"}

func readGraph(v wire.Value) (events.Column, error) {
	graph := kept.Record("")
	if !v.Has("fX") {
		return graph, errShape
	}
	for _, names := range graphMembers {
		if v.Has(names[0]) {
			kept.Add(&graph, names[1], v.Get(names[0]).Copy())
		}
	}
	return graph, nil
}

func readVector(v wire.Value) (events.Column, error) {
	vector := kept.Record("")
	kept.Add(&vector, "elements", v.Get("fElements").Copy())
	kept.Add(&vector, "first_row", kept.Int(v.Get("fRowLwb").Int()))
	return vector, nil
}

func readMatrix(v wire.Value) (events.Column, error) {
	matrix := kept.Record("")
	elements, err := arrayOf(v.Get("fElements"), int(v.Get("fNrows").Int()), int(v.Get("fNcols").Int()))
	if err != nil {
		return matrix, err
	}
	kept.Add(&matrix, "elements", elements)
	kept.Add(&matrix, "first_row", kept.Int(v.Get("fRowLwb").Int()))
	kept.Add(&matrix, "first_column", kept.Int(v.Get("fColLwb").Int()))
	return matrix, nil
}

// arrayOf copies a list of numbers as a fixed array.
func arrayOf(list wire.Value, dims ...int) (events.Column, error) {
	source, start, end := list.Numbers()
	t := schema.Of(source.Type.Kind, dims...)
	if !isValid(t) || t.Count() != end-start {
		return events.Column{}, errShape
	}
	array := events.NewColumn(t)
	copy(array.Grow(t.Width()), source.Data[start*t.Kind.Size():])
	return array, nil
}

// isValid reports whether a store takes a type, even as the item of a list in a record.
func isValid(t *schema.Type) bool {
	nested := schema.RecordOf("", schema.Field{Type: schema.ListOf(t)})
	described := schema.Tree{Path: []string{""}, Products: []schema.Product{{Type: nested}}}
	return described.Validate() == nil
}
