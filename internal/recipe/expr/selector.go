package expr

import (
	"cmp"
	"math"
	"slices"

	"example.org/root2h5/internal/codec/simd"
	"example.org/root2h5/internal/recipe/array"
)

// Selector chooses among the items of a collection, or puts them in order.
type Selector struct {
	Collection *Collection
	Uses       []Use

	source source
	// key has one boolean or number for each item.
	key    *node
	isSort bool
}

// Selector parses and checks COLLECTION where EXPR.
func (s *Scope) Selector(text string) (*Selector, error) {
	return s.selector(text, "where", "Jet where Jet_pt > 30", boolean)
}

// Sorter parses and checks COLLECTION by EXPR. The order is ascending and stable, with NaN last.
func (s *Scope) Sorter(text string) (*Selector, error) {
	return s.selector(text, "by", "Jet by -Jet_pt", double)
}

func (s *Scope) selector(text, word, example string, last kind) (*Selector, error) {
	c := s.checker(text)
	name, rest, err := c.head(word, example)
	if err != nil {
		return nil, err
	}
	items, err := c.check(name, 0)
	if err != nil {
		return nil, err
	}
	collection, err := c.collectionOf(items, 0)
	if err != nil {
		return nil, err
	}
	key, err := c.checkFrom(rest)
	if err != nil {
		return nil, err
	}
	t := &term{text: word, at: c.scan(rest).at}
	if err := c.need(t, last, key); err != nil {
		return nil, err
	}
	if key.depth > 1 {
		return nil, c.errorAt(t.at, "%s takes one value for each item, not %v", word, key.typ)
	}
	if key.counter == "" || key.counter != collection.Counter {
		key = alongside(t, items, key)
	}
	return &Selector{Collection: collection, Uses: key.uses(), source: c.source, key: key, isSort: last != boolean}, nil
}

// alongside returns the node that has a key for each item of a collection, and checks the lengths.
func alongside(t *term, collection, key *node) *node {
	result := key.typ
	result.depth = 1
	return &node{typ: result, operands: []*node{collection, key}, evaluate: func(r *run) value {
		items, keys := r.align(r.evaluate(collection), r.evaluate(key), t.at)
		return repeat(keys, items.lists)
	}}
}

// Evaluate returns the chosen items of each row. A row that would fail a cut is an error here.
func (s *Selector) Evaluate(in Input) (*array.Selection, error) {
	r := newRun(s.source, in)
	r.strict = true
	defer r.recycle(0, nil)
	if !s.isSort {
		selection := r.maskSelection(s.key, in.Arena)
		return selection, r.err
	}
	keys := r.evaluate(s.key)
	defer itemPool.Put(keys.items)
	ends := in.Arena.Int64s(len(keys.lists[0]))
	copy(ends, keys.lists[0])
	selection := &array.Selection{
		Lengths:   array.Array{Ends: ends, Len: in.Rows}.Lengths(in.Arena),
		Positions: in.Arena.Int64s(len(keys.items)),
		Ends:      ends,
		Arena:     in.Arena,
	}
	var room sortRoom
	for row := range ends {
		start, end := array.Bounds(ends, row)
		room.sort(selection.Positions[start:end], keys.items[start:end], s.key.kind)
	}
	return selection, r.err
}

// sortRoom is the scratch space for sorting short lists.
type sortRoom struct{ packed, ranks [simd.MostRanked]int64 }

// sort sets positions to the order of some keys.
func (s *sortRoom) sort(positions []int64, keys []item, k kind) {
	if k == single && len(keys) <= positionBits {
		s.sortFloat32s(positions, keys)
		return
	}
	for i, key := range keys {
		positions[i] = int64(i)
		if k.isFloat() {
			keys[i] = ofInt(rankOf(key.float()))
		}
	}
	slices.SortFunc(positions, func(a, b int64) int {
		return cmp.Or(cmp.Compare(keys[a].high, keys[b].high), cmp.Compare(keys[a].low, keys[b].low), cmp.Compare(a, b))
	})
}

// rankOf returns an integer that is ordered as floats are, with NaN last and -0 equal to 0.
func rankOf(f float64) int64 {
	rank := int64(math.Float64bits(f) &^ (1 << 63))
	switch {
	case math.IsNaN(f):
		return math.MaxInt64
	case f < 0:
		return -rank
	}
	return rank
}

// positionBits are the bits that a float32 leaves zero in a float64.
const positionBits = 1<<29 - 1

// sortFloat32s packs each key with its position into one integer, so that no two are equal.
func (s *sortRoom) sortFloat32s(positions []int64, keys []item) {
	isShort := len(keys) <= len(s.packed)
	packed := positions
	if isShort {
		packed = s.packed[:len(keys)]
	}
	for i, key := range keys {
		packed[i] = rankOf(key.float())&^positionBits | int64(i)
	}
	if isShort {
		simd.Ranks(&s.ranks, &s.packed, len(keys))
		for i, rank := range s.ranks[:len(keys)] {
			positions[rank] = int64(i)
		}
		return
	}
	slices.Sort(packed)
	for i := range packed {
		positions[i] &= positionBits
	}
}
