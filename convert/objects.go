package convert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/rootio"
)

// object is a histogram, parameter or text of one file.
type object struct {
	Key          int
	Path         []string
	Class, Title string
	// Bytes is about what its value takes in memory.
	Bytes int64
	// Value is nil until it has been read, and if it cannot be converted.
	Value *events.Object
}

// readObjects reads the values of some objects, and returns what it cannot convert of them.
func (in *input) readObjects(ctx context.Context, objects []*object, threads int) ([]SkippedKey, error) {
	skipped := make([][]SkippedKey, len(objects))
	err := parallel.Each(threads, len(objects), func(i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		k := in.keys[objects[i].Key]
		value, attached, err := k.readObject()
		if cause, ok := errors.AsType[*rootio.UnsupportedError](err); ok {
			skipped[i] = []SkippedKey{{k.path, k.class, cause.Reason}}
			return nil
		}
		objects[i].Value = value
		skipped[i] = skippedKeys(attached)
		return in.about(err)
	})
	return slices.Concat(skipped...), err
}

// inBatches cuts items into runs of at most so many bytes, but for an item that is larger.
func inBatches[T any](items []T, bytes func(T) int64, limit int64) (batches [][]T) {
	const overhead = 8 << 10 // of the types and columns of a histogram
	start := 0
	total := int64(0)
	for i, item := range items {
		if i > start && total+bytes(item)+overhead > limit {
			batches = append(batches, items[start:i])
			start = i
			total = 0
		}
		total += bytes(item) + overhead
	}
	if start < len(items) {
		batches = append(batches, items[start:])
	}
	return batches
}

// objectMemory is the room for the objects of one batch. While one is read and summed it exists several times over.
func (r Resources) objectMemory() int64 { return r.eighths(1) / 2 }

// eachObject reads objects a few at a time, and passes those that can be converted to use, in order.
func (in *input) eachObject(ctx context.Context, objects []*object, r Resources, use func(*events.Object) error) ([]SkippedKey, error) {
	var skipped []SkippedKey
	for _, some := range inBatches(objects, func(o *object) int64 { return o.Bytes }, r.objectMemory()) {
		more, err := in.readObjects(ctx, some, r.threads())
		if err != nil {
			return nil, err
		}
		skipped = append(skipped, more...)
		for _, o := range some {
			if o.Value == nil {
				continue
			}
			if err := use(o.Value); err != nil {
				return nil, err
			}
			o.Value = nil
		}
	}
	return skipped, nil
}

// smallObjects is the most bytes of objects that the survey of one file reads. Nearly every file has a few, and
// this saves opening it again for them.
const smallObjects = 256 << 10

// mergedObject is one object of the output: the sum, or the list, of those at one path in the inputs.
// Sums are made in the order of the inputs, so they depend on neither memory nor ranks.
type mergedObject struct {
	path  []string
	class string
	bytes int64
	// stored is its value in the output that is being appended to, until that is in the sum.
	stored *events.StoredObject
	// sum covers the inputs before those that are pending.
	sum *events.Object
	// pending are the dataset's sources that have to be searched for it still, by index.
	pending events.Range
	// written says that the output has it already, as it is to be.
	written bool
	// hasInputs says that some input has it.
	hasInputs bool
}

func (o *mergedObject) isHistogram() bool {
	return strings.HasPrefix(o.class, "TH") || strings.HasPrefix(o.class, "TProfile")
}

// addObjects takes the objects of the dataset's last source. Only rank 0 does so.
func (m *merger) addObjects(found []*object) error {
	index := int64(len(m.sources) - 1)
	for _, own := range found {
		o := m.objectAt[pathKey(own.Path)]
		if o == nil {
			o = m.addObject(own.Path, own.Class)
		}
		o.hasInputs = true
		o.bytes = max(o.bytes, own.Bytes)
		if own.Value != nil && o.pending.Len() == 0 && m.makeResident(o) {
			if err := m.addToSum(o, m.sources[index], own.Value); err != nil {
				return err
			}
			continue
		}
		if o.pending.Len() == 0 {
			o.pending.Start = index
		}
		o.pending.End = index + 1
	}
	return nil
}

func (d *dataset) addObject(path []string, class string) *mergedObject {
	o := &mergedObject{path: path, class: class}
	d.objects = append(d.objects, o)
	d.objectAt[pathKey(path)] = o
	return o
}

// makeResident reports whether an object's sum is, or may be, kept in memory until it is written.
func (m *merger) makeResident(o *mergedObject) bool {
	const overhead = 8 << 10
	if o.sum != nil {
		return true
	}
	if m.residentBytes+o.bytes+overhead > m.objectMemory {
		return false
	}
	m.residentBytes += o.bytes + overhead
	return true
}

// readStored returns the value that the existing output has, or nil.
func (d *dataset) readStored(o *mergedObject) (*events.Object, error) {
	if o.stored == nil {
		return nil, nil
	}
	value, err := o.stored.Read()
	if err != nil {
		return nil, judge(d.existing.name, err)
	}
	return value, nil
}

func (d *dataset) addToSum(o *mergedObject, from *source, value *events.Object) (err error) {
	if o.sum == nil {
		o.sum, err = d.readStored(o)
		if err != nil {
			return err
		}
	}
	o.sum, err = addValue(o.sum, value, from)
	return err
}

func addValue(sum, value *events.Object, from *source) (*events.Object, error) {
	if sum == nil {
		return value, nil
	}
	sum, err := merge.Objects(sum, value)
	if err != nil {
		return nil, conflict{fmt.Errorf("%s: %s cannot be merged with that of the files before it: %w; --tree chooses what to convert",
			from.Name, pathOf(value.Path), err)}
	}
	return sum, nil
}

// eachObject completes the objects that are not written yet, a batch at a time, and passes them to use in order.
// It drops from the dataset those that turn out not to be convertible. It may be called again.
func (j *job) eachObject(ctx context.Context, d *dataset, use func(*events.Object) error) error {
	todo := slices.DeleteFunc(slices.Clone(d.objects), func(o *mergedObject) bool { return o.written })
	unconvertible := map[*mergedObject]bool{}
	for _, some := range inBatches(todo, func(o *mergedObject) int64 { return o.bytes }, j.eighths(1)) {
		values, err := j.sumObjects(ctx, d, some)
		if err != nil {
			return err
		}
		for i, value := range values {
			if err := ctx.Err(); err != nil {
				return err
			}
			if value == nil {
				unconvertible[some[i]] = true
			} else if err := use(value); err != nil {
				return err
			}
			values[i] = nil
		}
	}
	d.objects = slices.DeleteFunc(d.objects, func(o *mergedObject) bool { return unconvertible[o] })
	return nil
}

// sumObjects opens each input that some of the objects are pending in, once.
func (j *job) sumObjects(ctx context.Context, d *dataset, objects []*mergedObject) ([]*events.Object, error) {
	sums := make([]*events.Object, len(objects))
	err := parallel.Each(j.threads(), len(objects), func(i int) (err error) {
		switch o := objects[i]; {
		case o.sum == nil:
			sums[i], err = d.readStored(o)
		case o.pending.Len() == 0:
			sums[i] = o.sum
		default:
			sums[i] = cloneObject(o.sum) // adding to it changes it
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	pending := events.Range{Start: int64(len(d.sources))}
	for _, o := range objects {
		if o.pending.Len() > 0 {
			pending = events.Range{Start: min(pending.Start, o.pending.Start), End: max(pending.End, o.pending.End)}
		}
	}
	for index := pending.Start; index < pending.End; index++ {
		if err := j.addPending(ctx, d, index, objects, sums); err != nil {
			return nil, err
		}
	}
	return sums, nil
}

// addPending adds what one source has of some objects to their sums.
func (j *job) addPending(ctx context.Context, d *dataset, index int64, objects []*mergedObject, sums []*events.Object) error {
	s := d.sources[index]
	opened, err := j.openSource(s)
	if err != nil {
		return inputError{s, err}
	}
	chosen := opened.chosenObjects()
	skipped := make([][]SkippedKey, len(objects))
	err = parallel.Each(j.objectsAtOnce(objects), len(objects), func(i int) (err error) {
		own, has := chosen[pathKey(objects[i].path)]
		if !has || index < objects[i].pending.Start || index >= objects[i].pending.End {
			return nil
		}
		skipped[i], err = opened.in.readObjects(ctx, []*object{&own}, 1)
		if err != nil {
			return inputError{s, opened.in.conclude(err)}
		}
		if own.Value != nil {
			sums[i], err = addValue(sums[i], own.Value, s)
		}
		return err
	})
	s.skip(slices.Concat(skipped...))
	return err
}

// objectsAtOnce returns how many of some objects can be read side by side.
func (r Resources) objectsAtOnce(objects []*mergedObject) int {
	const copies = 3 // stored, decoded and converted
	largest := int64(1)
	for _, o := range objects {
		largest = max(largest, o.bytes)
	}
	return int(min(int64(r.threads()), max(1, r.eighths(2)/(copies*largest))))
}

func cloneObject(o *events.Object) *events.Object {
	clone := *o
	clone.Value = events.NewColumn(o.Value.Type)
	clone.Value.AppendRows(&o.Value, 0, 1)
	return &clone
}

// chosenObjects returns the objects of the input that its run selects, by pathKey.
func (o *openSource) chosenObjects() map[string]object {
	if o.objects == nil {
		o.objects = map[string]object{}
		selected, _ := o.source.run.Selection.chooseKeys(o.in.keys)
		for i, k := range o.in.keys {
			if selected[i] && k.readObject != nil {
				o.objects[pathKey(k.names)] = object{Key: i}
			}
		}
	}
	return o.objects
}
