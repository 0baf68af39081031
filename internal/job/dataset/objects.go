package dataset

import (
	"context"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/rootio"
)

// Object is one object beside the trees: the sum, or the list, of those at one path in the inputs.
//
// Small objects are summed as their inputs are surveyed, while memory lasts. The rest are pending, and are read and summed
// a batch at a time when they are needed. Either way the order is that of the inputs, so a sum depends on neither
// memory nor ranks.
type Object struct {
	Path         []string
	Class, Title string
	// Written says that the existing output has it as it is to be.
	Written bool

	// bytes is about what its value takes in memory.
	bytes int64
	// resident is its part of the dataset's residentBytes.
	resident int64
	// stored is its value in the existing output.
	stored *events.StoredObject
	// sum covers that value and the inputs before the pending ones. It is nil if there are no such inputs.
	sum *events.Object
	// pending are the dataset's sources that have still to be searched for it, by index.
	pending events.Range
	// hasInputs says that some input has it.
	hasInputs bool
	// isAttached says that it belongs to a tree in some input.
	isAttached bool
}

// objectOverhead is what the types and columns of a histogram take, whatever its size.
const objectOverhead = 8 << 10

// IsHistogram reports whether the object is summed, and not listed.
func (o *Object) IsHistogram() bool { return rootio.IsSummed(o.Class) }

// ObjectAt returns the object at a path, or nil.
func (d *Dataset) ObjectAt(path []string) *Object { return d.objectAt[input.PathKey(path)] }

func (d *Dataset) addObject(path []string, class, title string) *Object {
	o := &Object{Path: path, Class: class, Title: title}
	d.Objects = append(d.Objects, o)
	d.objectAt[input.PathKey(path)] = o
	return o
}

// addObjects takes the objects of the dataset's last source.
func (d *Dataset) addObjects(found []*input.Object) error {
	index := int64(len(d.sources) - 1)
	for _, own := range found {
		o := d.ObjectAt(own.Path)
		if o == nil {
			o = d.addObject(own.Path, own.Class, own.Title)
		}
		o.hasInputs = true
		o.isAttached = o.isAttached || own.IsAttached
		if own.Value != nil && o.pending.Len() == 0 && d.hasRoomFor(o, own.Bytes) {
			if err := d.addToSum(o, own.Value, d.sources[index]); err != nil {
				return err
			}
			continue
		}
		if o.IsHistogram() {
			o.bytes = max(o.bytes, own.Bytes)
		} else {
			o.bytes += own.Bytes // it may differ from all the others
		}
		if o.pending.Len() == 0 {
			o.pending.Start = index
		}
		o.pending.End = index + 1
	}
	return nil
}

// hasRoomFor reports whether an object's sum may be kept in memory until it is needed, with a value of some bytes added.
func (d *Dataset) hasRoomFor(o *Object, bytes int64) bool {
	if o.sum != nil && o.IsHistogram() {
		return true // it hardly grows
	}
	if o.sum == nil {
		bytes += o.bytes + objectOverhead
	}
	return d.residentBytes+bytes <= d.Eighths(1)/2
}

// readStored returns the value that the existing output has, or nil.
func (d *Dataset) readStored(o *Object) (*events.Object, error) {
	if o.stored == nil {
		return nil, nil
	}
	value, err := o.stored.Read()
	if err != nil {
		return nil, job.DifferentIfAltered(d.existing.Name, err)
	}
	return value, nil
}

func (d *Dataset) addToSum(o *Object, value *events.Object, from *record.Source) (err error) {
	if o.sum == nil {
		o.sum, err = d.readStored(o)
		if err != nil {
			return err
		}
	}
	o.sum, err = addValue(o.sum, value, from)
	if err != nil {
		return err
	}
	o.bytes = o.sum.Value.Size()
	d.residentBytes += o.bytes + objectOverhead - o.resident
	o.resident = o.bytes + objectOverhead
	return nil
}

// addValue uses up the sum, which may be nil.
func addValue(sum, value *events.Object, from *record.Source) (*events.Object, error) {
	if sum == nil {
		return value, nil
	}
	sum, err := merge.Objects(sum, value)
	if err != nil {
		return nil, job.Errorf(job.ErrConflict, "%s: %s cannot be merged with that of the files before it: %w; Options.Trees chooses what to convert",
			from.Name, input.JoinPath(value.Path), err)
	}
	return sum, nil
}

// EachObject passes the objects that are not written yet to use, in order. Only rank 0 has any. It drops from the dataset
// those that turn out not to be convertible. It may be called again.
func (d *Dataset) EachObject(ctx context.Context, use func(*events.Object) error) error {
	unconvertible := map[*Object]bool{}
	for _, objects := range d.batchesOfObjects() {
		values, err := d.sumObjects(ctx, objects)
		if err != nil {
			return err
		}
		for i, value := range values {
			if err := ctx.Err(); err != nil {
				return err
			}
			values[i] = nil
			if value == nil {
				unconvertible[objects[i]] = true
			} else if err := use(value); err != nil {
				return err
			}
		}
	}
	d.Objects = slices.DeleteFunc(d.Objects, func(o *Object) bool { return unconvertible[o] })
	return nil
}

// ReadObject returns the value of one object, or nil if it cannot be converted.
func (d *Dataset) ReadObject(ctx context.Context, o *Object) (*events.Object, error) {
	values, err := d.sumObjects(ctx, []*Object{o})
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// LeaveOutObject drops an object, and names it as not converted.
func (d *Dataset) LeaveOutObject(o *Object, key input.SkippedKey) {
	d.Objects = slices.DeleteFunc(d.Objects, func(other *Object) bool { return other == o })
	d.sources[0].Skip([]input.SkippedKey{key})
}

// batchesOfObjects cuts the objects that are not written yet into runs that fit in memory.
func (d *Dataset) batchesOfObjects() (batches [][]*Object) {
	var room int64
	for _, o := range d.Objects {
		if o.Written {
			continue
		}
		if room < o.bytes+objectOverhead {
			batches = append(batches, nil)
			room = d.Eighths(1)
		}
		room -= o.bytes + objectOverhead
		batches[len(batches)-1] = append(batches[len(batches)-1], o)
	}
	return batches
}

// sumObjects returns the values of some objects. It opens each input that some of them are pending in, once.
func (d *Dataset) sumObjects(ctx context.Context, objects []*Object) ([]*events.Object, error) {
	sums := make([]*events.Object, len(objects))
	err := parallel.Each(d.ThreadCount(), len(objects), func(i int) (err error) {
		switch o := objects[i]; {
		case o.sum == nil:
			sums[i], err = d.readStored(o)
		case o.pending.Len() == 0:
			sums[i] = o.sum
		default:
			sums[i] = cloneObject(o.sum) // adding to it uses it up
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
		if err := d.addPending(ctx, index, objects, sums); err != nil {
			return nil, err
		}
	}
	return sums, nil
}

// addPending adds what one source has of some objects to their sums.
func (d *Dataset) addPending(ctx context.Context, index int64, objects []*Object, sums []*events.Object) error {
	s := d.sources[index]
	f, err := d.acquire(s)
	if err != nil {
		return inputError{source: s, error: err}
	}
	defer d.release(f)
	isAttached := func(o *Object) bool { return o.isAttached && o.pending.Len() > 0 }
	chosen, err := f.chosenObjects(s.Run.Selection, slices.ContainsFunc(objects, isAttached))
	if err != nil {
		return inputError{source: s, error: f.Explain(err)}
	}
	skipped := make([][]input.SkippedKey, len(objects))
	err = parallel.Each(d.objectsAtOnce(objects), len(objects), func(i int) (err error) {
		own := chosen[input.PathKey(objects[i].Path)]
		if own == nil || index < objects[i].pending.Start || index >= objects[i].pending.End {
			return nil
		}
		read := *own // so that the file does not hold on to the value
		skipped[i], err = f.ReadObjects(ctx, []*input.Object{&read}, 1)
		if err != nil {
			return inputError{source: s, error: f.Explain(err)}
		}
		if read.Value != nil {
			sums[i], err = addValue(sums[i], read.Value, s)
		}
		return err
	})
	s.Skip(slices.Concat(skipped...))
	return err
}

func (f *openFile) chosenObjects(selection input.Selection, withAttached bool) (_ map[string]*input.Object, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.objects == nil || withAttached && !f.hasAttached {
		f.objects, err = selection.ChooseObjects(f.File, withAttached)
		f.hasAttached = withAttached
	}
	return f.objects, err
}

// objectsAtOnce returns how many of some objects can be read side by side.
func (d *Dataset) objectsAtOnce(objects []*Object) int {
	const copies = 3 // stored, decoded and converted
	largest := int64(1)
	for _, o := range objects {
		largest = max(largest, o.bytes)
	}
	return int(min(int64(d.ThreadCount()), max(1, d.Eighths(2)/(copies*largest))))
}

func cloneObject(o *events.Object) *events.Object {
	clone := *o
	clone.Value = events.NewColumn(o.Value.Type)
	clone.Value.AppendRows(&o.Value, 0, 1)
	return &clone
}
