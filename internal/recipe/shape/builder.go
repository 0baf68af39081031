package shape

import (
	"math/bits"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// MaskBuilder makes a mask of the entries from 0 on, one after another. The zero value has none.
type MaskBuilder struct {
	words   []uint64
	entries int64
}

// Append adds one entry.
func (b *MaskBuilder) Append(keep bool) {
	var bit uint64
	if keep {
		bit = 1
	}
	b.appendBits(bit, 1)
}

// AppendBytes adds an entry for each byte, which is 1 to keep the entry and otherwise 0.
func (b *MaskBuilder) AppendBytes(passes []byte) {
	for len(passes) > 0 {
		n := min(64, len(passes))
		b.appendBits(pack(passes[:n]), int64(n))
		passes = passes[n:]
	}
}

// AppendAll adds the entries of another builder.
func (b *MaskBuilder) AppendAll(other *MaskBuilder) {
	for i, word := range other.words {
		b.appendBits(word, min(64, other.entries-64*int64(i)))
	}
}

// appendBits adds the low n bits of a word, whose other bits are 0.
func (b *MaskBuilder) appendBits(word uint64, n int64) {
	used := b.entries & 63
	if used > 0 {
		b.words[len(b.words)-1] |= word << used
	}
	if used == 0 || used+n > 64 {
		b.words = append(b.words, word>>((64-used)&63))
	}
	b.entries += n
}

// Mask returns the mask. The builder must not be used afterwards.
func (b *MaskBuilder) Mask() *Mask {
	m := &Mask{entries: events.Range{End: b.entries}, words: b.words}
	return m.index()
}

// pack returns a word with a bit for each of at most 64 bytes, which are 0 or 1.
func pack(passes []byte) (word uint64) {
	for i, pass := range passes {
		word |= uint64(pass) << i
	}
	return word
}

// KeepAll returns the mask that keeps a range of a tree with so many entries. The range may reach past the end.
func KeepAll(entries events.Range, treeEntries int64) *Mask {
	m := newMask(clip(entries, treeEntries))
	for i := range m.words {
		m.words[i] = ^uint64(0)
	}
	if len(m.words) > 0 {
		m.words[0] &= ^uint64(0) << (m.entries.Start & 63)
		m.words[len(m.words)-1] &= ^uint64(0) >> (-m.entries.End & 63)
	}
	return m.index()
}

// Refine returns a mask that keeps some of this mask's kept entries. The inner mask has one entry for each, from 0 on.
func (m *Mask) Refine(inner *Mask) *Mask {
	refined := newMask(m.entries)
	var rank int64
	for i, word := range m.words {
		for ; word != 0; word &= word - 1 {
			refined.words[i] |= inner.words[rank>>6] >> (rank & 63) & 1 << bits.TrailingZeros64(word)
			rank++
		}
	}
	return refined.index()
}

// FirstCommon returns the first entry that two masks of the same entries both keep, or -1.
func (m *Mask) FirstCommon(other *Mask) int64 {
	for i, word := range m.words {
		if both := word & other.words[i]; both != 0 {
			return m.base() + int64(64*i+bits.TrailingZeros64(both))
		}
	}
	return -1
}

// WithMaskIndex adds an int8 product: the index of the mask that keeps the entry, or -1. The name must be new.
func WithMaskIndex(source events.Source, masks []*Mask, name string) (events.Source, error) {
	return withGenerated(source, schema.Product{Name: name, Type: schema.Of(schema.Int8)}, 1, func(c *events.Column, entries events.Range) {
		indices := c.Grow(int(entries.Len()))
		tile(indices, []byte{0xff})
		for i, mask := range masks {
			for entry := mask.next(kept, entries.Start, entries.End); entry < entries.End; entry = mask.next(kept, entry+1, entries.End) {
				indices[entry-entries.Start] = byte(i)
			}
		}
	})
}
