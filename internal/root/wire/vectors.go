package wire

import (
	"encoding/binary"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/codec/simd"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

// Vectors decodes many entries at once, each of which is one vector of plain numbers, or one vector of such vectors.
// Most branches of an ntuple are like that, and their entries are too short to repay the calls of a [Decoder].
type Vectors struct {
	item     *number
	isNested bool
}

// VectorsOf returns nil unless a decoder is that of such a vector.
func VectorsOf(d Decoder) *Vectors {
	member, ok := d.(*containerMember)
	if !ok || len(member.dims) > 0 || member.list.t.Kind != schema.List {
		return nil
	}
	items := member.list.whole
	inner, isNested := items.(*list)
	if isNested && inner.t.Kind == schema.List {
		items = inner.whole
	}
	if item, ok := items.(*number); ok && !item.isBool {
		return &Vectors{item, isNested}
	}
	return nil
}

// Decode appends the entries that start at data[start] and end at ends. If any is not in the usual form, it leaves the
// column as it was and returns false, and the entries are for the Decoder, which can tell what is wrong with them.
func (v *Vectors) Decode(col *events.Column, data []byte, start int, ends []int64) bool {
	lists := col
	if v.isNested {
		lists = col.Items()
	}
	g := gathering{width: v.item.width, total: lists.Total(), ends: lists.Ends, raw: pool.Bytes.Get(int(ends[len(ends)-1]) - start + shortList)}
	defer pool.Bytes.Put(g.raw)
	outerEnds := pool.Int64s.Get(len(ends))
	defer pool.Int64s.Put(outerEnds)
	isUsual := true
	for i := 0; i < len(ends) && isUsual; i++ {
		isUsual = g.entry(data[start:ends[i]], v.isNested)
		outerEnds[i] = int64(len(g.ends))
		start = int(ends[i])
	}
	if !isUsual {
		lists.Ends = g.ends[:len(lists.Ends)] // it may have moved
		return false
	}
	lists.Ends = g.ends
	if v.isNested {
		copy(col.GrowEnds(len(ends)), outerEnds)
	}
	simd.Swap(lists.Items().Grow(g.used), g.raw[:g.used], v.item.size)
	return true
}

// gathering joins the items of lists, which are still big-endian.
type gathering struct {
	width int
	// raw has room for all the items and for a short list more. used is the bytes that are filled.
	raw  []byte
	used int
	// ends are those of the innermost lists, in pooled storage, and total is the last of them.
	ends  []int64
	total int64
}

// entry takes a header and one vector, and reports whether those are exactly the entry.
func (g *gathering) entry(entry []byte, isNested bool) bool {
	const headerSize = 6
	if len(entry) < headerSize+4 || binary.BigEndian.Uint32(entry) != byteCountFlag|uint32(len(entry)-4) ||
		binary.BigEndian.Uint16(entry[4:])&memberwiseFlag != 0 {
		return false
	}
	rest := entry[headerSize:]
	lists := 1
	if isNested {
		lists = int(binary.BigEndian.Uint32(rest))
		rest = rest[4:]
	}
	for range lists {
		if len(rest) < 4 {
			return false
		}
		count := int(binary.BigEndian.Uint32(rest))
		rest = rest[4:]
		if count > len(rest) || count*g.width > len(rest) {
			return false
		}
		size := count * g.width
		if size <= shortList && cap(rest) >= shortList {
			block := [shortList]byte(rest[:shortList])
			*(*[shortList]byte)(g.raw[g.used:]) = block
		} else {
			copy(g.raw[g.used:], rest[:size])
		}
		rest = rest[size:]
		g.used += size
		g.total += int64(count)
		if len(g.ends) == cap(g.ends) {
			g.ends = pool.Int64s.Extend(g.ends, 1)[:len(g.ends)]
		}
		g.ends = append(g.ends, g.total)
	}
	return len(rest) == 0
}
