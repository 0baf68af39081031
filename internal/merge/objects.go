package merge

import (
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/histogram"
	"example.org/root2h5/schema"
)

// Objects returns what two objects of one path come to. Histograms are summed. Whether a parameter is to be summed
// (a sum of weights) or not (a year) only its user knows, so numbers and texts are gathered, one for each file.
func Objects(a, b *events.Object) (*events.Object, error) {
	merged := *a
	var err error
	switch isHistogram := a.Value.Type.Class == events.HistogramClass; {
	case isHistogram != (b.Value.Type.Class == events.HistogramClass):
		err = fmt.Errorf("a %s and a %s cannot be merged", a.Class, b.Class)
	case isHistogram:
		merged.Value, err = sumHistograms(record{&a.Value}, record{&b.Value})
	default:
		merged.Value, err = gather(&a.Value, &b.Value)
	}
	return &merged, err
}

// gather returns the values of two objects in one array. Each is a single value or such an array.
func gather(a, b *events.Column) (events.Column, error) {
	values := func(c *events.Column) (*events.Column, int) {
		switch t := c.Type; {
		case t.Kind == schema.List:
			return c.Items(), int(c.Total())
		case t.Kind.IsNumber():
			return &events.Column{Type: schema.Of(t.Kind), Data: c.Data}, t.Count()
		}
		return c, 1
	}
	first, m := values(a)
	second, n := values(b)
	item, err := schema.Merge(first.Type, second.Type)
	if err != nil {
		return events.Column{}, err
	}
	all := events.NewColumn(item)
	for i, part := range []*events.Column{first, second} {
		if bad := (conversion{}).converter(item, part.Type)(&all, part, []int{m, n}[i]); bad != nil {
			return events.Column{}, errors.New(bad.reason)
		}
	}
	if item.Kind.IsNumber() {
		return events.Column{Type: schema.Of(item.Kind, m+n), Data: all.Data}, nil
	}
	return events.Column{Type: schema.ListOf(item), Ends: []int64{int64(m + n)}, Children: []events.Column{all}}, nil
}

// record is a column of one record.
type record struct{ *events.Column }

func (r record) get(name string) *events.Column {
	if i := slices.IndexFunc(r.Type.Fields, func(f schema.Field) bool { return f.Name == name }); i >= 0 {
		return &r.Children[i]
	}
	return nil
}

// squares returns the sums of squared weights. A histogram that has not kept them was filled with weights of 1.
func (r record) squares() *events.Column {
	for _, name := range []string{events.HistogramSquares, events.ProfileWeights} {
		if c := r.get(name); c != nil {
			return c
		}
	}
	return r.get(events.HistogramWithFlow)
}

func sumHistograms(a, b record) (events.Column, error) {
	isProfile := a.get(events.ProfileWeights) != nil
	if !sameAxes(record{a.get("binning")}, record{b.get("binning")}) || isProfile != (b.get(events.ProfileWeights) != nil) {
		return events.Column{}, errors.New("the histograms differ in their axes, labels or kind")
	}
	fields := slices.Clone(a.Type.Fields)
	if a.get(events.HistogramSquares) == nil && b.get(events.HistogramSquares) != nil {
		fields = append(fields, schema.Field{Name: events.HistogramSquares})
	}
	sum := events.Column{Children: make([]events.Column, len(fields))}
	for i, f := range fields {
		x, y := a.get(f.Name), b.get(f.Name)
		if f.Name == events.HistogramSquares {
			x, y = a.squares(), b.squares()
		}
		switch {
		case f.Name == "binning", f.Name == "isdensity":
			sum.Children[i] = *x
		case x == nil || y == nil || x.Type.Count() != y.Type.Count():
			return sum, fmt.Errorf("only one of the histograms has %s", f.Name)
		default:
			sum.Children[i] = add(x, y)
		}
		fields[i].Type = sum.Children[i].Type
	}
	sum.Type = schema.RecordOf(events.HistogramClass, fields...)
	if profile := (record{&sum}); isProfile { // its weights are means, which cannot be summed
		*profile.get("weights") = histogram.Means(profile.get(events.ProfileValues), profile.get(events.ProfileWeights))
	}
	return sum, nil
}

// sameAxes compares edges and labels, and not titles.
func sameAxes(a, b record) bool {
	same := func(x, y *events.Column) bool {
		return x == nil && y == nil || x != nil && y != nil && x.Type.Equal(y.Type) && x.Equal(y)
	}
	return a.Column != nil && b.Column != nil && slices.EqualFunc(a.Children, b.Children, func(x, y events.Column) bool {
		return !slices.ContainsFunc([]string{"binedges", "labels"}, func(name string) bool {
			return !same(record{&x}.get(name), record{&y}.get(name))
		})
	})
}

// add sums numbers in 64 bits, since counts overflow and float32 loses them, and records member by member.
func add(a, b *events.Column) events.Column {
	if a.Type.Kind == schema.Record {
		sum := events.Column{Type: schema.RecordOf(a.Type.Class)}
		for i, f := range a.Type.Fields {
			if other := (record{b}).get(f.Name); other != nil {
				sum.Children = append(sum.Children, add(&a.Children[i], other))
				sum.Type.Fields = append(sum.Type.Fields, schema.Field{Name: f.Name, Type: sum.Children[len(sum.Children)-1].Type})
			}
		}
		return sum
	}
	if a.Type.Kind.IsFloat() || b.Type.Kind.IsFloat() {
		sum := events.NewColumn(schema.Of(schema.Float64, a.Type.Dims...))
		for i := range a.Type.Count() {
			putFloat(&sum, a.Float(i)+b.Float(i))
		}
		return sum
	}
	sum := events.NewColumn(schema.Of(schema.Int64, a.Type.Dims...))
	for i := range a.Type.Count() {
		putBits(&sum, uint64(a.Int(i)+b.Int(i)))
	}
	return sum
}
