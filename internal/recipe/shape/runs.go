package shape

import (
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// run is consecutive rows of a column.
type run struct{ start, end int64 }

func rowsIn(runs []run) (n int64) {
	for _, r := range runs {
		n += r.end - r.start
	}
	return n
}

// copier does what Column.AppendRows does, for many short runs at once.
type copier struct {
	// inner has, for each level of lists, room for the runs of their items.
	inner [][]run
}

// appendRuns appends some rows of src, which lies within so many levels of lists.
func (c *copier) appendRuns(dst, src *events.Column, runs []run, level int) {
	switch kind := src.Type.Kind; {
	case kind == schema.Record:
		for i := range src.Children {
			c.appendRuns(&dst.Children[i], &src.Children[i], runs, level)
		}
	case len(src.Data) == 0 && len(src.Ends) == 0: // the column is empty, or has been pruned
	case kind.IsNumber():
		appendData(dst, src.Data, runs, int64(src.Type.Width()))
	case kind.IsBytes():
		appendData(dst, src.Data, c.appendEnds(dst, src, runs, level), 1)
	default:
		c.appendRuns(dst.Items(), src.Items(), c.appendEnds(dst, src, runs, level), level+1)
	}
}

// appendEnds returns the runs of the items of the lists whose ends it appends.
func (c *copier) appendEnds(dst, src *events.Column, runs []run, level int) []run {
	if level == len(c.inner) {
		c.inner = append(c.inner, nil)
	}
	inner := slices.Grow(c.inner[level][:0], len(runs))[:len(runs)]
	c.inner[level] = inner
	total := dst.Total()
	ends := dst.GrowEnds(int(rowsIn(runs)))
	at := 0
	for i, r := range runs {
		from := src.Offset(int(r.start))
		shift := total - from
		for _, end := range src.Ends[r.start:r.end] {
			total = end + shift
			ends[at] = total
			at++
		}
		inner[i] = run{from, total - shift}
	}
	return inner
}

func appendData(dst *events.Column, src []byte, runs []run, width int64) {
	// Moving a fixed size takes neither a call nor a branch on the length. The next run overwrites the excess.
	const short = 64
	out := dst.Grow(int(rowsIn(runs) * width))
	for _, r := range runs {
		in := src[r.start*width:]
		n := (r.end - r.start) * width
		if n <= short && len(in) >= short && len(out) >= short {
			moved := [short]byte(in)
			*(*[short]byte)(out) = moved
		} else {
			copy(out, in[:n])
		}
		out = out[n:]
	}
}
