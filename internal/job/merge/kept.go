package merge

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/kept"
	"example.org/root2h5/internal/root/th1"
	"example.org/root2h5/schema"
)

// maxBytesOfAddends is the most of its inputs' own bytes that a sum keeps. Beyond that it keeps none, as a plain
// histogram never does, so that it does not grow with the number of inputs.
const maxBytesOfAddends = 4 << 20

// distinct is the distinct values of a kept object. Both of its records have a row for each.
type distinct struct {
	count int
	// own has ROOT's bytes and the members that go with them. decoded has the others, and may have no members.
	own, decoded events.Column
}

// takeApart shares the memory of the object. The decoded members of a sum stay one row.
func takeApart(object *events.Column) (distinct, error) {
	d := distinct{count: 1, own: kept.Record(""), decoded: kept.Record(object.Type.Class)}
	isListed := object.Children[0].Type.Kind == schema.List
	if isListed {
		d.count = int(object.Children[0].Total())
	}
	for i, f := range object.Type.Fields {
		member := &object.Children[i]
		isOwn := kept.IsOwnMember(f.Name)
		if isListed && (isOwn || !kept.IsSummed(object.Type.Class)) {
			if f.Type.Kind != schema.List || int(member.Total()) != d.count {
				return d, fmt.Errorf("its member %s does not have an item for each value", f.Name)
			}
			member = member.Items()
		}
		if isOwn {
			kept.Add(&d.own, f.Name, *member)
		} else {
			kept.Add(&d.decoded, f.Name, *member)
		}
	}
	if d.own.Children[0].Type.Kind != schema.Opaque {
		return d, fmt.Errorf("its member %s is a %v", kept.Bytes, d.own.Children[0].Type)
	}
	return d, nil
}

// putTogether is the inverse of takeApart.
func (d *distinct) putTogether() events.Column {
	class := d.decoded.Type.Class
	object := kept.Record(class)
	add := func(record *events.Column, isListed bool) {
		for i, member := range record.Children {
			if isListed {
				member = kept.List(member, d.count)
			}
			kept.Add(&object, record.Type.Fields[i].Name, member)
		}
	}
	add(&d.own, d.count != 1)
	add(&d.decoded, d.count != 1 && !kept.IsSummed(class))
	return object
}

// mergeKept merges two objects that keep ROOT's bytes, as [Objects] does.
func mergeKept(a, b *events.Object) (events.Column, error) {
	all, err := takeApart(&a.Value)
	if err != nil {
		return events.Column{}, err
	}
	more, err := takeApart(&b.Value)
	if err != nil {
		return events.Column{}, err
	}
	isSum := kept.IsSummed(a.Value.Type.Class) || kept.IsSummed(b.Value.Type.Class)
	if a.Class != b.Class || all.hasClasses() || more.hasClasses() {
		all.addClasses(a.Class)
		more.addClasses(b.Class)
	}
	if isSum && a.Value.Type.Class != b.Value.Type.Class || !all.own.Type.Equal(more.own.Type) {
		return events.Column{}, errOtherKind(a, b)
	}
	if isSum {
		err = all.sum(&more)
	} else {
		all.shareType(&more)
		all.gather(&more)
	}
	return all.putTogether(), err
}

func (d *distinct) hasClasses() bool { return kept.Member(&d.own, kept.Class) != nil }

func (d *distinct) addClasses(class string) {
	if d.hasClasses() {
		return
	}
	classes := events.NewColumn(schema.Of(schema.String))
	for range d.count {
		classes.AppendBytes([]byte(class))
	}
	kept.Add(&d.own, kept.Class, classes)
}

// shareType gives the decoded members of both one type. If no type holds both, only their bytes are left.
func (d *distinct) shareType(other *distinct) {
	t, err := schema.Merge(d.decoded.Type, other.decoded.Type)
	for _, each := range []*distinct{d, other} {
		var converted *events.Column
		if err == nil {
			converted, err = convertedTo(t, &each.decoded, each.count)
		}
		if err == nil {
			each.decoded = *converted
		}
	}
	if err != nil {
		d.decoded = kept.Record(d.decoded.Type.Class)
		other.decoded = d.decoded
	}
}

// gather adds the values that only the other has.
func (d *distinct) gather(other *distinct) {
	for row := range other.count {
		if d.find(other, row, true) < 0 {
			d.own.AppendRows(&other.own, row, row+1)
			d.decoded.AppendRows(&other.decoded, row, row+1)
			d.count++
		}
	}
}

// find returns the row that has the same value as a row of the other, or -1. Equal bytes may have different decoded
// members, if the bytes only say where in the file the data is.
func (d *distinct) find(other *distinct, row int, byMembersToo bool) int {
	for i := range d.count {
		if !bytes.Equal(d.own.Children[0].Bytes(i), other.own.Children[0].Bytes(row)) {
			continue
		}
		if d.hasClasses() && !bytes.Equal(kept.Member(&d.own, kept.Class).Bytes(i), kept.Member(&other.own, kept.Class).Bytes(row)) {
			continue
		}
		if !byMembersToo {
			return i
		}
		if _, _, _, differ := events.Diff(events.Cell{Column: &d.decoded, Row: i}, events.Cell{Column: &other.decoded, Row: row}); !differ {
			return i
		}
	}
	return -1
}

// sum adds up the decoded members, and counts the inputs that have each distinct value.
func (d *distinct) sum(other *distinct) error {
	inputs := kept.Member(&d.own, kept.Inputs)
	if inputs == nil || !inputs.Type.Equal(schema.Of(schema.Int64)) {
		return fmt.Errorf("it lacks the member %s", kept.Inputs)
	}
	sum, err := kept.Sum(&d.decoded, &other.decoded)
	if err != nil {
		return err
	}
	d.decoded = sum
	keepsNone := d.count == 0 || other.count == 0
	for row := range other.count {
		if i := d.find(other, row, false); i >= 0 {
			binary.LittleEndian.PutUint64(inputs.Data[8*i:], uint64(inputs.Int(i)+kept.Member(&other.own, kept.Inputs).Int(row)))
			continue
		}
		d.own.AppendRows(&other.own, row, row+1)
		d.count++
	}
	if keepsNone || d.count > 1 && len(d.own.Children[0].Data) > maxBytesOfAddends {
		d.own = events.NewColumn(d.own.Type)
		d.count = 0
	}
	return nil
}

// sumHistograms sums two plain histograms, and gathers the kept objects among their members, such as their fits.
func sumHistograms(a, b *events.Column) (events.Column, error) {
	sum, err := th1.Sum(a, b)
	if err != nil {
		return events.Column{}, err
	}
	for _, name := range []string{kept.Functions, kept.Whole} {
		own := kept.Member(a, name)
		other := kept.Member(b, name)
		switch {
		case own != nil && other != nil:
			merged, err := Objects(&events.Object{Value: *own}, &events.Object{Value: *other})
			if err != nil {
				return events.Column{}, fmt.Errorf("%s: %w", name, err)
			}
			kept.Add(&sum, name, merged.Value)
		case own != nil:
			kept.Add(&sum, name, *own)
		case other != nil:
			copied := events.NewColumn(other.Type)
			copied.AppendRows(other, 0, 1)
			kept.Add(&sum, name, copied)
		}
	}
	return sum, nil
}
