package rntuple

import (
	"errors"
	"fmt"
	"math"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// physicalColumn is one way in which a column is stored ("Column Description").
type physicalColumn struct {
	id             int
	fieldID        int64
	representation int
	code, bits     int
	// encoding is nil if the code or the number of bits is unknown.
	*encoding
	// deferredUntil is the first element of a column that was added during writing. Those before it are zero or,
	// if it is negative, lie in another representation.
	deferredUntil int64
	// low and high are the range of quantized reals.
	low, high float64

	column *column
}

func parseColumn(r *frame, id int) *physicalColumn {
	const deferredFlag, rangeFlag = 1, 2
	p := &physicalColumn{id: id, code: r.u16(), bits: r.u16(), fieldID: r.u32()}
	flags := r.u16()
	p.representation = r.u16()
	p.encoding = findEncoding(p.code, p.bits)
	if flags&deferredFlag != 0 {
		p.deferredUntil = r.i64()
	}
	if flags&rangeFlag != 0 {
		p.low = r.f64()
		p.high = r.f64()
	} else if p.encoding != nil && p.packing == quantized {
		r.fail(fmt.Errorf("column %d is quantized and has no range", id))
	}
	return p
}

// column is a sequence of elements. In each cluster one of its forms holds them.
type column struct {
	owner *field
	forms []*physicalColumn
}

// holds reports whether every form has elements of the given sort.
func (c *column) holds(s sort) bool {
	for _, p := range c.forms {
		if p.encoding == nil || p.sort != s {
			return false
		}
	}
	return true
}

// view is a column as one field reads it.
type view struct {
	*column
	// kind is what the elements are decoded to, and 0 for switches.
	kind schema.Kind
	// perEntry is the number of elements in each entry, or varying.
	perEntry int64
}

// varying stands for the number of values in an entry where they lie in a collection or variant.
const varying = -1

func (v view) width() int {
	if v.kind == 0 {
		return switchSize
	}
	return v.kind.Size()
}

// run is the elements of a column in one cluster: those that a deferred column lacks, then those in pages.
type run struct {
	zeros int64
	form  *physicalColumn
	pages []page
}

// start returns the first element of page i, which may be the one after the last.
func (r *run) start(i int) int64 {
	if i == 0 {
		return r.zeros
	}
	return r.zeros + r.pages[i-1].end
}

func (r *run) len() int64 { return r.start(len(r.pages)) }

// in returns the view's elements in a cluster.
func (v view) in(c *cluster) (run, error) {
	var r run
	var deferredUntil int64
	for _, p := range v.forms {
		deferredUntil = max(deferredUntil, p.deferredUntil)
		if p.id >= len(c.columns) || c.columns[p.id].suppressed || len(c.columns[p.id].pages) == 0 {
			continue
		}
		if r.form != nil {
			return run{}, errors.New("two representations hold the same entries")
		}
		r.form = p
		r.pages = c.columns[p.id].pages
	}
	if v.perEntry == varying {
		if deferredUntil > 0 {
			return run{}, fmt.Errorf("a deferred column inside a collection: %w", errors.ErrUnsupported)
		}
		return r, nil
	}
	if v.perEntry > math.MaxInt64/maxElementSize/c.End {
		return run{}, errors.New("the column has too many elements to count")
	}
	stored := r.len()
	needed := c.Len() * v.perEntry
	r.zeros = needed - stored
	if r.zeros < 0 || r.zeros > max(0, deferredUntil-c.Start*v.perEntry) {
		return run{}, fmt.Errorf("entries %d to %d have %d elements, and need %d", c.Start, c.End-1, stored, needed)
	}
	return r, nil
}

// stream returns a segment for each page, and for each stretch of entries without one.
// Within a cluster, the items of collections are taken to be spread evenly over the entries.
func (v view) stream(s *storage, clusters []cluster) events.Stream {
	var stream events.Stream
	for i := range clusters {
		c := &clusters[i]
		r, _ := v.in(c) // a reader reports the error
		entryOf := func(element int64) int64 {
			switch {
			case element == r.len():
				return c.End
			case v.perEntry > 0:
				return c.Start + (element+v.perEntry-1)/v.perEntry
			}
			return c.Start + min(c.Len(), int64(math.Ceil(float64(element)/float64(r.len())*float64(c.Len()))))
		}
		if r.zeros > 0 || len(r.pages) == 0 {
			stream = append(stream, events.Segment{End: entryOf(r.zeros), Bytes: r.zeros * int64(v.width())})
		}
		for k, p := range r.pages {
			start := r.start(k)
			end := r.start(k + 1)
			segment := events.Segment{End: entryOf(end), Bytes: (end - start) * int64(v.width()), Stored: p.extent(p.sealed)}
			if !s.isSpread(segment.Stored) {
				segment.At = p.at
			}
			stream = append(stream, segment)
		}
	}
	return stream
}
