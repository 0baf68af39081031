package shape

import (
	"context"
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
// It reads the smallest product of each counter, and all those that have none.
func (p *Padding) Survey(ctx context.Context, entries events.Range, options batch.Options) (Tally, error) {
	var products, read []int // the witnesses, in the tree and among the lists
	places := map[*list]int{}
	for i, l := range p.lists {
		if l.witness == l {
			products = append(products, l.Product)
			read = append(read, i)
			places[l] = i
		}
	}
	tally := make(Tally, 2*len(p.lists))
	err := batch.Scan(ctx, options, func(batches []*events.Batch) error {
		b := batches[0]
		for j, product := range b.Products {
			i := read[product]
			lists := follow(&b.Columns[j], p.lists[i].route)
			atomic.AddInt64(tally.cutOff(i), excess(lists.Ends, int64(p.lists[i].Length)))
			atomic.AddInt64(tally.print(i), p.fingerprint(lists.Ends, entries.Start+b.Start))
		}
		return nil
	}, events.Select(p.source, products, entries))
	if err != nil {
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

// fingerprint hashes the lengths of some lists, which start at the entry first.
// The fingerprints of neighbouring runs of entries add up to the fingerprint of them all.
func (p *Padding) fingerprint(ends []int64, first int64) (sum int64) {
	// The constants are any that are odd and have well mixed bits.
	const byEntry, byLength, mixer = 0x9e3779b97f4a7c15, 0xd1342543de82ef95, 0xa0761d6478bd642f
	key := p.salt + uint64(first)*byEntry
	before := int64(0)
	for _, after := range ends {
		high, low := bits.Mul64(key^mixer, key+uint64(after-before)*byLength)
		sum += int64(high ^ low)
		key += byEntry
		before = after
	}
	return sum
}
