package shape

import (
	"context"
	"fmt"
	"math/bits"
	"sync/atomic"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
)

// Tally is what a survey found. The tallies of different entries add up element by element, with overflow.
type Tally []int64

// print is the fingerprint of the lengths of list i.
func (t Tally) print(i int) *int64  { return &t[2*i] }
func (t Tally) cutOff(i int) *int64 { return &t[2*i+1] }

// Survey counts the items that will be cut off in some entries, and finds which lists have equal lengths.
// It reads the smallest product of each counter, and all those that have none. It must not run beside a reader.
func (p *Padding) Survey(ctx context.Context, entries events.Range, options batch.Options) (Tally, error) {
	var products, read []int // the witnesses, in the tree and among the lists
	places := map[*list]int{}
	for i, l := range p.lists {
		if l.witness == l {
			products = append(products, l.Product)
			read = append(read, i)
			places[l] = i
		} else {
			l.witness.prints = newBlockPrints(clip(entries, l.product.Entries))
		}
	}
	tally := make(Tally, 2*len(p.lists))
	err := batch.Scan(ctx, options, func(batches []*events.Batch) error {
		b := batches[0]
		for j, product := range b.Products {
			i := read[product]
			lists := follow(&b.Columns[j], p.lists[i].route)
			atomic.AddInt64(tally.cutOff(i), excess(lists.Ends, int64(p.lists[i].Length)))
			atomic.AddInt64(tally.print(i), p.note(p.lists[i].prints, lists, entries.Start+b.Start))
		}
		return nil
	}, events.Select(p.source, products, entries))
	if err != nil {
		for _, l := range p.lists {
			l.prints = nil
		}
		return nil, err
	}
	for i, l := range p.lists {
		*tally.print(i) = *tally.print(places[l.witness])
		*tally.cutOff(i) = *tally.cutOff(places[l.witness])
	}
	return tally, nil
}

func excess(ends []int64, length int64) (n int64) {
	start := int64(0)
	for _, end := range ends {
		n += max(0, end-start-length)
		start = end
	}
	return n
}

// fingerprint hashes the lengths of the lists from row start to row end, where row 0 is the entry first.
// The fingerprints of neighbouring runs of entries add up to the fingerprint of them all.
func (p *Padding) fingerprint(lists *events.Column, first, start, end int64) (sum int64) {
	// The constants are any that are odd and have well mixed bits.
	const byEntry, byLength, mixer = 0x9e3779b97f4a7c15, 0xd1342543de82ef95, 0xa0761d6478bd642f
	key := p.salt + uint64(first+start)*byEntry
	before := lists.Offset(int(start))
	for _, after := range lists.Ends[start:end] {
		high, low := bits.Mul64(key^mixer, key+uint64(after-before)*byLength)
		sum += int64(high ^ low)
		key += byEntry
		before = after
	}
	return sum
}

const printBlock = 1024

// blockPrints has the fingerprint of each block of the entries that were surveyed. The last may be short.
type blockPrints struct {
	events.Range
	sums []int64
}

func newBlockPrints(entries events.Range) *blockPrints {
	return &blockPrints{entries, make([]int64, entries.Len()/printBlock+1)}
}

// block returns the sum and the entries of the block that has an entry.
func (b *blockPrints) block(entry int64) (*int64, events.Range) {
	i := (entry - b.Start) / printBlock
	start := b.Start + i*printBlock
	return &b.sums[i], events.Range{Start: start, End: min(b.End, start+printBlock)}
}

// note returns the fingerprint of a column that starts at the entry first, and adds it to the blocks, if any.
func (p *Padding) note(prints *blockPrints, lists *events.Column, first int64) (total int64) {
	rows := int64(len(lists.Ends))
	if prints == nil {
		return p.fingerprint(lists, first, 0, rows)
	}
	for row := int64(0); row < rows; {
		sum, block := prints.block(first + row)
		end := min(rows, block.End-first)
		part := p.fingerprint(lists, first, row, end)
		atomic.AddInt64(sum, part)
		total += part
		row = end
	}
	return total
}

// lengthCheck makes sure that a list has the lengths that its counter promises, and so that the mask is true of it.
// A source checks only the lists that are read together, and a padded product may be read alone.
type lengthCheck struct {
	padding *Padding
	list    *list
	// witness is opened for entries that are not a whole block of the survey.
	witness *input
}

func (c *lengthCheck) compare(lists *events.Column, entries events.Range) error {
	if c.list.witness == c.list {
		return nil
	}
	for start := entries.Start; start < entries.End; {
		want, end, err := c.expected(events.Range{Start: start, End: entries.End})
		if err != nil {
			return err
		}
		if c.padding.fingerprint(lists, entries.Start, start-entries.Start, end-entries.Start) != want {
			return c.mismatch(events.Range{Start: start, End: end})
		}
		start = end
	}
	return nil
}

// expected returns the witness's fingerprint for the first of some entries, up to end.
func (c *lengthCheck) expected(entries events.Range) (sum, end int64, err error) {
	p := c.padding
	witness := c.list.witness
	if prints := witness.prints; prints != nil && prints.Start <= entries.Start && entries.Start < prints.End {
		known, block := prints.block(entries.Start)
		entries.End = min(entries.End, block.End)
		if entries == block {
			return *known, block.End, nil
		}
	}
	if c.witness == nil {
		c.witness = new(newInput(p.source, p.tree, witness.Product))
	}
	if err := c.witness.load(entries); err != nil {
		return 0, 0, err
	}
	return p.fingerprint(&c.witness.Columns[0], entries.Start, 0, entries.Len()), entries.End, nil
}

// mismatch reads the two lists together, so that the source can see the fault, and drop the counter when it settles.
func (c *lengthCheck) mismatch(entries events.Range) error {
	l := c.list
	both := newInput(c.padding.source, c.padding.tree, l.witness.Product, l.Product)
	defer both.close()
	if err := both.load(entries); err != nil {
		return err
	}
	return fmt.Errorf("%q and %q share the counter %q, but their lengths differ within entries %d to %d",
		l.witness.product.Name, l.product.Name, l.product.Counter, entries.Start, entries.End)
}

func (c *lengthCheck) close() {
	if c.witness != nil {
		c.witness.close()
	}
}
