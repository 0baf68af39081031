package expr

import (
	"encoding/binary"
	"math"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/schema"
)

// stored returns a node whose values lie in an array, and become items only if arithmetic needs them.
func stored(t typ, as *schema.Type, values func(*run, *array.Arena) array.Array) *node {
	return &node{typ: t, storedAs: as, array: values, evaluate: func(r *run) value {
		var scratch array.Arena
		defer scratch.Release()
		return r.load(values(r, &scratch), t, &scratch)
	}}
}

// load turns an array into a value that does not depend on the arena.
func (r *run) load(a array.Array, t typ, arena *array.Arena) (v value) {
	for range t.depth {
		var ends []int64
		ends, a = a.AsList(arena).Flatten(arena)
		v.lists = append(v.lists, append(r.borrow(len(ends))[:0], ends...))
	}
	switch t.kind {
	case record:
	case text:
		v.items = itemPool.Get(a.Len)
		v.bytes = a.Data
		for i := range v.items {
			start, end := a.Bounds(i)
			v.items[i] = item{uint64(start), end}
		}
	default:
		v.items = itemPool.Get(a.Len)
		widen(v.items, a.Numbers(arena))
	}
	return v
}

func widen(items []item, c *events.Column) {
	switch k := c.Type.Kind; {
	case k == schema.Float32:
		for i := range items {
			items[i] = ofFloat(float64(math.Float32frombits(binary.LittleEndian.Uint32(c.Data[4*i:]))))
		}
	case k == schema.Int32:
		for i := range items {
			items[i] = ofInt(int64(int32(binary.LittleEndian.Uint32(c.Data[4*i:]))))
		}
	case k.IsSigned():
		for i := range items {
			items[i] = ofInt(c.Int(i))
		}
	default:
		for i := range items {
			items[i] = item{low: c.Bits(i)}
		}
	}
}

// itemKind returns how a computed number or string is stored.
func (t typ) itemKind() schema.Kind {
	if t.kind == integer && t.integerKind != 0 {
		return t.integerKind
	}
	return [...]schema.Kind{schema.Bool, schema.Int64, schema.Float32, schema.Float64, schema.String}[t.kind]
}

// arrayOf returns the values of any node but a group as an array. An error points to a position.
func (r *run) arrayOf(n *node, at int, arena *array.Arena) array.Array {
	if n.array != nil {
		return n.array(r, arena)
	}
	before := len(r.lent)
	v := r.evaluate(n)
	a := array.Array{Type: schema.Of(n.itemKind()), Len: len(v.items)}
	if n.kind == text {
		packStrings(&a, v, arena)
	} else {
		a.Data = arena.Bytes(a.Len * a.Type.Width())
		r.narrow(a.Data, v, a.Type.Kind, at)
	}
	for level := len(v.lists) - 1; level >= 0; level-- {
		a = array.ListOf(append(arena.Int64s(len(v.lists[level]))[:0], v.lists[level]...), a)
	}
	itemPool.Put(v.items)
	r.recycle(before, nil)
	return a
}

func packStrings(a *array.Array, v value, arena *array.Arena) {
	a.Ends = arena.Int64s(a.Len)
	for i, s := range v.items {
		a.Data = append(a.Data, v.bytes[s.low:s.high]...)
		a.Ends[i] = int64(len(a.Data))
	}
}

// narrow stores items as numbers of a kind.
func (r *run) narrow(data []byte, v value, k schema.Kind, at int) {
	le := binary.LittleEndian
	if k == schema.Float32 {
		for i, a := range v.items {
			le.PutUint32(data[4*i:], math.Float32bits(float32(a.float())))
		}
		return
	}
	size := k.Size()
	for i, a := range v.items {
		if !k.IsFloat() && !a.fits(k) {
			r.abortItem(v.lists, i, at, "the result does not fit "+k.String()+"; cast it, as in uint64(x) or float64(x)")
		}
		switch size {
		case 1:
			data[i] = byte(a.low)
		case 2:
			le.PutUint16(data[2*i:], uint16(a.low))
		case 4:
			le.PutUint32(data[4*i:], uint32(a.low))
		default:
			le.PutUint64(data[8*i:], a.low)
		}
	}
}

// fits reports whether a kind of integer can hold an integer.
func (a item) fits(k schema.Kind) bool {
	bits := 8 * k.Size()
	if k.IsSigned() {
		return int64(a.low)>>(bits-1) == a.high
	}
	return a.high == 0 && a.low>>(bits-1)>>1 == 0
}
