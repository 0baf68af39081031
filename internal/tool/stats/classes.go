package stats

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

// Class is the rows that have one value of a label.
type Class struct {
	Value json.RawMessage `json:"value"`
	Rows  int64           `json:"rows"`

	number float64
}

const mostClasses = 10_000

// classes has them by their value as JSON.
type classes map[string]*Class

func isLabel(t *schema.Type) bool {
	return t.Kind == schema.String || t.Kind.IsNumber() && len(t.Dims) == 0
}

func (all classes) add(labels *events.Column) error {
	rows := len(labels.Ends)
	if labels.Type.Kind.IsNumber() {
		rows = len(labels.Data) / labels.Type.Width()
	}
	var value []byte
	for row := range rows {
		value = serialize.AppendJSON(value[:0], labels, row)
		class := all[string(value)]
		if class == nil {
			class = &Class{Value: slices.Clone(value)}
			if labels.Type.Kind.IsNumber() {
				class.number = labels.Float(row)
			}
			all[string(value)] = class
		}
		class.Rows++
		if len(all) > mostClasses {
			return fmt.Errorf("it has more than %d values", mostClasses)
		}
	}
	return nil
}

func (all classes) sorted() (list []Class) {
	for _, class := range all {
		list = append(list, *class)
	}
	slices.SortFunc(list, func(a, b Class) int { return cmp.Or(cmp.Compare(a.number, b.number), slices.Compare(a.Value, b.Value)) })
	return list
}
