package shape

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"

	"example.org/root2h5/events"
)

// Mask says which of some entries are kept, in one bit for each. Once made, it is safe for concurrent use.
// The zero value keeps none.
type Mask struct {
	entries events.Range
	// words starts at the multiple of 64 that is, or comes before, the first entry.
	words []uint64
	// before counts the kept entries before each block of words, and then all of them.
	before []int64
}

const blockWords = 64

func newMask(entries events.Range) *Mask {
	return &Mask{entries: entries, words: make([]uint64, wordsFor(entries))}
}

func wordsFor(entries events.Range) int64 { return (entries.End+63)>>6 - entries.Start>>6 }

// base returns the entry of the first bit.
func (m *Mask) base() int64 { return m.entries.Start &^ 63 }

// set keeps the entries, from first on, whose byte is 1. It may run concurrently with itself.
func (m *Mask) set(first int64, passes []byte) {
	for bit := first - m.base(); len(passes) > 0; {
		n := min(len(passes), int(64-bit&63))
		atomic.OrUint64(&m.words[bit>>6], pack(passes[:n])<<(bit&63))
		bit += int64(n)
		passes = passes[n:]
	}
}

// index completes a mask whose bits have been set.
func (m *Mask) index() *Mask {
	m.before = make([]int64, 1, len(m.words)/blockWords+2)
	for block := range slices.Chunk(m.words, blockWords) {
		m.before = append(m.before, m.Kept()+ones(block))
	}
	return m
}

func ones(words []uint64) (n int64) {
	for _, w := range words {
		n += int64(bits.OnesCount64(w))
	}
	return n
}

// Entries returns the entries that the mask covers.
func (m *Mask) Entries() events.Range { return m.entries }

// Next returns the first kept entry from one on, or the mask's end.
func (m *Mask) Next(from int64) int64 { return m.next(kept, from, m.entries.End) }

// Kept returns how many entries are kept.
func (m *Mask) Kept() int64 {
	if len(m.before) == 0 {
		return 0
	}
	return m.before[len(m.before)-1]
}

// Rank returns how many kept entries come before an entry.
func (m *Mask) Rank(entry int64) int64 {
	if entry >= m.entries.End {
		return m.Kept()
	} else if entry <= m.entries.Start {
		return 0
	}
	bit := entry - m.base()
	word := bit >> 6
	block := word / blockWords
	return m.before[block] + ones(m.words[block*blockWords:word]) + int64(bits.OnesCount64(m.words[word]&(1<<(bit&63)-1)))
}

// Select returns the kept entry that has so many before it, which are fewer than Kept.
func (m *Mask) Select(rank int64) int64 {
	block, _ := slices.BinarySearch(m.before, rank+1)
	word := (block - 1) * blockWords
	rank -= m.before[block-1]
	for ; rank >= int64(bits.OnesCount64(m.words[word])); word++ {
		rank -= int64(bits.OnesCount64(m.words[word]))
	}
	w := m.words[word]
	for range rank {
		w &= w - 1
	}
	return m.base() + int64(64*word+bits.TrailingZeros64(w))
}

// What next looks for.
const (
	kept    uint64 = 0
	dropped        = ^kept
)

// next returns the first kept or dropped entry from one on, or limit if there is none before it.
// The limit is within the mask, or its end.
func (m *Mask) next(wanted uint64, from, limit int64) int64 {
	for base := m.base(); from < limit; from = from&^63 + 64 {
		if w := (m.words[(from-base)>>6] ^ wanted) >> (from & 63); w != 0 {
			return min(limit, from+int64(bits.TrailingZeros64(w)))
		}
	}
	return limit
}

const maskHeader = 16

// MarshalBinary lets a mask be sent to other ranks: its first entry, its end and its words, each in 8 bytes.
func (m *Mask) MarshalBinary() ([]byte, error) {
	le := binary.LittleEndian
	data := make([]byte, 0, maskHeader+8*len(m.words))
	data = le.AppendUint64(le.AppendUint64(data, uint64(m.entries.Start)), uint64(m.entries.End))
	for _, w := range m.words {
		data = le.AppendUint64(data, w)
	}
	return data, nil
}

// UnmarshalBinary sets the mask from what MarshalBinary gave.
func (m *Mask) UnmarshalBinary(data []byte) error {
	entries, err := entriesOf(data)
	if err != nil {
		return err
	}
	*m = *newMask(entries)
	for i := range m.words {
		m.words[i] = binary.LittleEndian.Uint64(data[maskHeader+8*i:])
	}
	m.index()
	return nil
}

// entriesOf checks an encoded mask.
func entriesOf(data []byte) (events.Range, error) {
	const mostEntries = 1 << 62
	if len(data) < maskHeader {
		return events.Range{}, errors.New("the mask is cut short")
	}
	le := binary.LittleEndian
	start := le.Uint64(data)
	end := le.Uint64(data[8:])
	words := data[maskHeader:]
	entries := events.Range{Start: int64(start), End: int64(end)}
	if start > end || end > mostEntries || 8*wordsFor(entries) != int64(len(words)) {
		return entries, fmt.Errorf("%d bytes cannot hold entries %d to %d", len(words), start, end)
	}
	if len(words) > 0 && (le.Uint64(words)&(1<<(start&63)-1) != 0 || le.Uint64(words[len(words)-8:])>>((end-1)&63)>>1 != 0) {
		return entries, errors.New("the mask keeps entries outside its range")
	}
	return entries, nil
}
