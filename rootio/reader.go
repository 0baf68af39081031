package rootio

import (
	"errors"
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/wire"
)

// reader reads some products of a TTree.
type reader struct {
	tree     *ttree
	products []productReader
	// firstAlike has, for each product, the first one that has its counter. That is the product itself if it has none.
	firstAlike []int
}

func (t *ttree) NewReader(products []int) events.Reader {
	r := &reader{tree: t, products: make([]productReader, len(products)), firstAlike: make([]int, len(products))}
	byCounter := map[string]int{}
	for i, p := range products {
		r.products[i] = t.products[p].newReader(t.file)
		counter := t.products[p].Counter
		if _, isKnown := byCounter[counter]; !isKnown || counter == "" {
			byCounter[counter] = i
		}
		r.firstAlike[i] = byCounter[counter]
	}
	return r
}

func (r *reader) Read(b *events.Batch) error {
	for i := range r.products {
		p := r.products[i].product
		err := r.products[i].read(&b.Columns[i], b.Range)
		if errors.Is(err, events.ErrStaleSchema) {
			p.suspect.Store(true)
		}
		if first := r.firstAlike[i]; err == nil && first != i && !b.Columns[i].SameEnds(&b.Columns[first]) {
			r.tree.unequalLengths.Store(p.Counter, true)
			err = fmt.Errorf("%s: %w", p.Name, events.ErrStaleSchema)
		}
		if err != nil {
			return r.tree.wrap(err)
		}
	}
	return nil
}

func (r *reader) Close() {
	for i := range r.products {
		r.products[i].close()
	}
}

// productReader holds, for each branch of one product, the basket that it has begun and not finished.
type productReader struct {
	file    *File
	product *product
	baskets []basket // by slot
	near    neighbours
	cursor  wire.Cursor
	// whole is the column that is being filled, with the tables of the product's pointers.
	whole *events.Column
}

func (p *product) newReader(f *File) productReader {
	return productReader{file: f, product: p, baskets: make([]basket, len(p.slots))}
}

func (r *productReader) close() {
	for i := range r.baskets {
		r.baskets[i].release()
	}
}

func (r *productReader) read(col *events.Column, span events.Range) error {
	p := r.product
	r.whole = col
	if len(p.slots) > 1 {
		r.near.find(r.file.bytes, p.slots, span)
		defer r.near.release()
	}
	if p.tables == nil {
		return p.root.read(r, col, span, lengths{})
	}
	// All branches add to the same tables, so an entry is finished before the next is begun.
	for entry := span.Start; entry < span.End; entry++ {
		if err := p.root.read(r, p.tables.Value(col), events.Range{Start: entry, End: entry + 1}, lengths{}); err != nil {
			return err
		}
		p.tables.EndEntry(&r.cursor, col)
	}
	return nil
}

// visit calls decode for each basket that holds part of span, with the indices of those entries in the basket.
// Whatever decode leaves wrong in the cursor is blamed on the branch.
func (r *productReader) visit(s *slot, span events.Range, decode func(k *basket, from, to int)) error {
	k := &r.baskets[s.index]
	for entry := span.Start; entry < span.End; {
		if entry < k.Start || entry >= k.End {
			if err := r.load(s, k, entry); err != nil {
				k.release()
				return fmt.Errorf("%s: %w", s.branch.name, err)
			}
		}
		end := min(span.End, k.End)
		decode(k, int(entry-k.Start), int(end-k.Start))
		r.cursor.Blame(s.site)
		if r.cursor.HasLessons() {
			return fmt.Errorf("%s: %w", s.branch.name, events.ErrStaleSchema)
		}
		entry = end
		if end == k.End {
			k.release()
		}
	}
	return nil
}

func (r *productReader) load(s *slot, k *basket, entry int64) error {
	k.release()
	b := s.branch
	i, found := b.basketOf(entry)
	if !found {
		return fmt.Errorf("no basket holds entry %d", entry)
	}
	l := &b.baskets[i]
	holder, err := r.file.holderOf(b, l)
	if err != nil {
		return err
	}
	if holder == r.file {
		err = k.loadAmong(holder, l, &r.near)
	} else {
		err = k.load(holder, l)
	}
	if err == nil && k.starts == nil && s.sizes != nil {
		err = r.computeOffsets(k, s)
	}
	if err == nil && k.starts == nil && k.uneven {
		err = errors.New("its entries differ in size, and it has no table of offsets")
	}
	if err != nil {
		return fmt.Errorf("basket %d at byte %d: %w", i, l.at, err)
	}
	return nil
}

// computeOffsets makes the table that ROOT may leave out of the baskets of a counted array.
func (r *productReader) computeOffsets(k *basket, s *slot) error {
	counts, err := s.sizes.read(r, k.Range, nil)
	defer pool.Int64s.Put(counts)
	if err != nil {
		return err
	}
	size := func(i int) int64 { return min(counts[i], int64(len(k.data))+1) * int64(s.itemWidth) }
	k.sumSizes(len(counts), size)
	if last := len(counts) - 1; int64(k.offset(last))+size(last) != int64(len(k.data)) {
		return errors.New("its size is not what its counter says")
	}
	return nil
}
