package merge

import (
	"errors"
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/kept"
	"example.org/root2h5/internal/root/th1"
	"example.org/root2h5/schema"
)

// Objects merges two objects of one path. Histograms are summed as hadd sums them. Whether a parameter
// is to be summed (a sum of weights) or not (a year) only its user knows, so numbers and texts are gathered, one for
// each file. Of any other object, each distinct value is kept once.
//
// The result takes over the memory of a, which is unusable afterwards, even after an error. It shares none with b,
// which does not change. A result that is stored and read back goes on as if it had stayed in memory.
func Objects(a, b *events.Object) (*events.Object, error) {
	merged := *a
	var err error
	switch {
	case isHistogram(a) != isHistogram(b), kept.Is(a.Value.Type) != kept.Is(b.Value.Type):
		err = errOtherKind(a, b)
	case kept.Is(a.Value.Type):
		merged.Value, err = mergeKept(a, b)
	case isHistogram(a):
		merged.Value, err = sumHistograms(&a.Value, &b.Value)
	default:
		merged.Value, err = gather(&a.Value, &b.Value)
	}
	return &merged, err
}

// AsStoredEarlier returns the merged object, want, in the form that it has in an output which the first
// release began. That release stored fewer members of a histogram. Neither argument is changed.
func AsStoredEarlier(want, stored *events.Object) *events.Object {
	earlier := *want
	if isHistogram(want) && isHistogram(stored) {
		earlier.Value = th1.AsStoredEarlier(&want.Value, &stored.Value)
	}
	return &earlier
}

func isHistogram(o *events.Object) bool { return o.Value.Type.Class == events.HistogramClass }

func errOtherKind(a, b *events.Object) error {
	return fmt.Errorf("a %s and a %s cannot be merged", a.Class, b.Class)
}

// gather returns the values of two objects in one array. Each is a single value or such an array.
func gather(a, b *events.Column) (events.Column, error) {
	first, m := itemsOf(a)
	second, n := itemsOf(b)
	item, err := schema.Merge(first.Type, second.Type)
	if err != nil {
		return events.Column{}, err
	}
	all, err := convertedTo(item, first, m)
	if err != nil {
		return events.Column{}, err
	}
	more, err := convertedTo(item, second, n)
	if err != nil {
		return events.Column{}, err
	}
	all.AppendRows(more, 0, n)
	if item.Kind.IsNumber() {
		return events.Column{Type: schema.Of(item.Kind, m+n), Data: all.Data}, nil
	}
	return events.Column{Type: schema.ListOf(item), Ends: []int64{int64(m + n)}, Children: []events.Column{*all}}, nil
}

// itemsOf returns the values of an object as the rows of a column, and their number.
func itemsOf(c *events.Column) (*events.Column, int) {
	switch t := c.Type; {
	case t.Kind == schema.List:
		return c.Items(), int(c.Total())
	case t.Kind.IsNumber():
		return &events.Column{Type: schema.Of(t.Kind), Data: c.Data}, t.Count()
	}
	return c, 1
}

// convertedTo returns n values in a type that holds them. If they have that type already, it makes no copy.
func convertedTo(t *schema.Type, c *events.Column, n int) (*events.Column, error) {
	if t.Equal(c.Type) {
		return c, nil
	}
	wider := events.NewColumn(t)
	if bad := (conversion{}).converter(t, c.Type)(&wider, c, n); bad != nil {
		return nil, errors.New(bad.reason)
	}
	return &wider, nil
}
