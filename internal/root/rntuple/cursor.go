package rntuple

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/rootfile"
	"example.org/root2h5/internal/root/zip"
)

// span is the values from start up to, but not including, end of a field or column, counted within a cluster.
type span struct{ start, end int64 }

func (s span) len() int64 { return s.end - s.start }

// cursor reads the elements of a view. It holds the page that it has begun and not finished, decoded.
type cursor struct {
	view
	storage *storage

	cluster *cluster
	run     run
	// page is from the pool, and has the elements that held says.
	page []byte
	held span
	// lastOffset is the offset before element afterOffset, kept because its page may be gone.
	lastOffset, afterOffset int64

	latest delivery
}

// delivery says where a cursor put the last elements that it read for the current batch.
// Projected fields ask for the same ones, and get a copy.
type delivery struct {
	span
	to *events.Column
	// at is their position in Data or Ends.
	at int
	// items is what they lead to, if they are offsets.
	items span
}

func (c *cursor) release() {
	pool.Bytes.Put(c.page)
	c.page = nil
	c.held = span{}
}

// enter moves to a cluster, and checks that it has the elements of s.
func (c *cursor) enter(cluster *cluster, s span) error {
	if cluster != c.cluster {
		r, err := c.in(cluster)
		if err != nil {
			return c.wrap(err)
		}
		c.release()
		c.cluster = cluster
		c.run = r
		c.lastOffset = 0
		c.afterOffset = 0
		c.latest = delivery{}
	}
	if s.end > c.run.len() {
		return c.wrap(fmt.Errorf("entries %d to %d have %d elements, and need %d",
			cluster.Start, cluster.End-1, c.run.len(), s.end))
	}
	if s.len() > math.MaxInt/2/maxElementSize {
		return c.wrap(errors.New("too many elements to read at once"))
	}
	return nil
}

func (c *cursor) wrap(err error) error { return c.owner.wrap(err) }

// appendTo adds the elements of s to a column's Data, which grows only as their pages prove to exist.
func (c *cursor) appendTo(col *events.Column, s span) error {
	width := int64(c.width())
	if zeros := min(s.end, c.run.zeros) - s.start; zeros > 0 {
		if zeros*width > zip.MaxSize {
			return c.wrap(rootfile.Limitf("it was added late, and %d bytes of zeros at once pass the limit of %d", zeros*width, zip.MaxSize))
		}
		clear(col.Grow(int(zeros * width)))
		s.start += zeros
	}
	for s.len() > 0 {
		if s.start < c.held.start || s.start >= c.held.end {
			if err := c.turnPage(col, &s); err != nil {
				return err
			}
			continue
		}
		n := min(s.end, c.held.end) - s.start
		copy(col.Grow(int(n*width)), c.page[(s.start-c.held.start)*width:])
		s.start += n
		if s.start == c.held.end {
			c.release()
		}
	}
	return nil
}

// turnPage loads the page in which s starts. One that lies within s goes straight to the column, and s moves past it.
func (c *cursor) turnPage(col *events.Column, s *span) error {
	c.release()
	i, _ := slices.BinarySearchFunc(c.run.pages, s.start-c.run.zeros, func(p page, element int64) int {
		if p.end <= element {
			return -1
		}
		return 1
	})
	p := &c.run.pages[i]
	elements := span{c.run.start(i), c.run.start(i + 1)}
	packed, err := c.storage.load(p.locator, c.run.form.packedSize(elements.len()), p.sealed)
	defer pool.Bytes.Put(packed)
	size := int(elements.len()) * c.width()
	switch {
	case err != nil:
	case elements.start == s.start && elements.end <= s.end:
		err = c.run.form.decode(col.Grow(size), packed, c.kind)
		s.start = elements.end
	default:
		c.page = pool.Bytes.Get(size)
		c.held = elements
		err = c.run.form.decode(c.page, packed, c.kind)
	}
	if err != nil {
		c.release()
		return c.wrap(fmt.Errorf("page %d of column %d at byte %d: %w", i, c.run.form.id, p.at, err))
	}
	return nil
}

// appendEnds adds the offsets of s to a column's Ends, and returns the items that they lead to.
func (c *cursor) appendEnds(col *events.Column, s span) (items span, err error) {
	var raw events.Column
	defer raw.Release()
	first := s.start
	if s.start > 0 && s.start != c.afterOffset {
		first--
	}
	if err := c.appendTo(&raw, span{first, s.end}); err != nil {
		return span{}, err
	}
	data := raw.Data
	if first < s.start {
		items.start = int64(le.Uint64(data))
		data = data[8:]
	} else if s.start > 0 {
		items.start = c.lastOffset
	}
	shift := col.Total() - items.start
	previous := items.start
	signs := items.start
	ends := col.GrowEnds(len(data) / 8)
	for i := range ends {
		offset := int64(le.Uint64(data[8*i:]))
		signs |= offset | (offset - previous)
		ends[i] = offset + shift
		previous = offset
	}
	if signs < 0 {
		return span{}, c.wrap(fmt.Errorf("the offsets of entries %d to %d go backwards", c.cluster.Start, c.cluster.End-1))
	}
	items.end = previous
	c.lastOffset = previous
	c.afterOffset = s.end
	return items, nil
}

// readNumbers is appendTo for a column of the batch.
func (c *cursor) readNumbers(col *events.Column, s span) error {
	at := len(col.Data)
	if d := &c.latest; d.to != nil && d.span == s {
		grown := col.Grow(int(s.len()) * c.width())
		copy(grown, d.to.Data[d.at:])
		return nil
	}
	c.latest = delivery{span: s, to: col, at: at}
	return c.appendTo(col, s)
}

// readEnds is appendEnds for a column of the batch.
func (c *cursor) readEnds(col *events.Column, s span) (items span, err error) {
	at := len(col.Ends)
	if d := &c.latest; d.to != nil && d.span == s {
		shift := col.Total() - d.to.Offset(d.at)
		ends := col.GrowEnds(int(s.len()))
		copy(ends, d.to.Ends[d.at:])
		if shift != 0 {
			for i := range ends {
				ends[i] += shift
			}
		}
		return d.items, nil
	}
	items, err = c.appendEnds(col, s)
	c.latest = delivery{span: s, to: col, at: at, items: items}
	return items, err
}
