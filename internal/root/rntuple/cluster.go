package rntuple

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.org/root2h5/events"
)

// cluster holds the pages of a range of entries ("Page List Envelope").
type cluster struct {
	events.Range
	// columns has the pages of each physical column. It lacks the columns that were added later.
	columns []pageList
}

type pageList struct {
	pages []page
	// suppressed says that another representation holds the elements.
	suppressed bool
}

type page struct {
	locator
	// end counts the elements of this page and of those before it in the list.
	end int64
	// sealed says that a checksum follows the page.
	sealed bool
}

func (d *description) parsePageList(f *frame) {
	d.checkHeader(f)
	var ranges []events.Range
	for summary := range f.records() {
		ranges = append(ranges, parseClusterSummary(&summary))
	}
	clusters, count := f.list()
	if count != len(ranges) {
		f.fail(fmt.Errorf("it has %d clusters, and the pages of %d", len(ranges), count))
	}
	for _, r := range ranges {
		columns, count := clusters.list()
		c := cluster{Range: r, columns: make([]pageList, count)}
		for i := range c.columns {
			c.columns[i] = parsePages(&columns)
		}
		if c.Len() > 0 {
			d.clusters = append(d.clusters, c)
		}
	}
}

func parseClusterSummary(r *frame) events.Range {
	const countBits, shardedFlag = 56, 1
	first := r.i64()
	word := r.u64()
	count := int64(word & (1<<countBits - 1))
	switch {
	case word>>countBits&shardedFlag != 0:
		r.fail(fmt.Errorf("a sharded cluster: %w", errors.ErrUnsupported))
	case first < 0 || count > math.MaxInt64-first:
		r.fail(fmt.Errorf("a cluster of %d entries starts at entry %d", count, first))
	}
	return events.Range{Start: first, End: first + count}
}

// orderClusters counts the entries. Clusters may be listed in any order, but must leave no gap and not overlap.
func (d *description) orderClusters() error {
	slices.SortFunc(d.clusters, func(a, b cluster) int { return cmp.Compare(a.Start, b.Start) })
	for _, c := range d.clusters {
		if c.Start != d.entries {
			return fmt.Errorf("a cluster starts at entry %d, after %d entries", c.Start, d.entries)
		}
		d.entries = c.End
	}
	return nil
}

func parsePages(columns *frame) pageList {
	items, count := columns.list()
	pages := make([]page, count)
	var end int64
	for i := range pages {
		elements := items.i32()
		end += max(elements, -elements)
		pages[i] = page{locator: items.locator(), end: end, sealed: elements < 0}
	}
	return pageList{pages: pages, suppressed: items.i64() < 0}
}
