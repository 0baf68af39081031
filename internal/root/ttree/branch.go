package ttree

import (
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"

	"go-hep.org/x/hep/groot/rtree"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// branch is a variable that go-hep writes, and the way to fill it from the column of a product.
type branch struct {
	rtree.WriteVar
	title   string
	product int
	// load starts on a column. The function that it returns puts one row in the variable, and returns its bytes.
	load func(*events.Column) func(row int) int
}

// branches returns those of all products in order, but for counters, which have to come before their lists.
func (p *Plan) branches() (all []*branch) {
	placed := map[string]bool{}
	place := func(name, count string, product int, of func(*schema.Type) *branch) {
		if !placed[name] {
			b := of(p.tree.Products[product].Type)
			b.Name = name
			b.Count = count
			b.product = product
			if p.tree.Products[product].Name == name {
				b.title = p.tree.Products[product].Title
			}
			placed[name] = true
			all = append(all, b)
		}
	}
	for i, product := range p.tree.Products {
		c, isList := p.counterOf[i]
		switch {
		case !isList:
			place(product.Name, "", i, valuesBranch)
			continue
		case c.product >= 0:
			place(c.name, "", c.product, valuesBranch)
		default:
			place(c.name, "", c.list, lengthsBranch)
		}
		place(product.Name, c.name, i, valuesBranch)
	}
	return all
}

var numberBranches = [...]func(*schema.Type) *branch{
	schema.Bool: numbers[bool], schema.Float32: numbers[float32], schema.Float64: numbers[float64],
	schema.Int8: numbers[int8], schema.Int16: numbers[int16], schema.Int32: numbers[int32], schema.Int64: numbers[int64],
	schema.Uint8: numbers[uint8], schema.Uint16: numbers[uint16], schema.Uint32: numbers[uint32], schema.Uint64: numbers[uint64],
}

func valuesBranch(t *schema.Type) *branch {
	switch t.Kind {
	case schema.String:
		return stringsBranch()
	case schema.List:
		return numberBranches[t.Elem.Kind](t)
	default:
		return numberBranches[t.Kind](t)
	}
}

func numbers[T any](t *schema.Type) *branch {
	var values []T
	decode := func(c *events.Column) {
		n := len(c.Data) / c.Type.Kind.Size()
		values = slices.Grow(values[:0], n)[:n]
		_, _ = binary.Decode(c.Data, binary.LittleEndian, values) // the sizes match
	}
	if t.Kind == schema.List {
		list := new([]T)
		width := t.Elem.Width()
		return &branch{WriteVar: rtree.WriteVar{Value: list}, load: func(c *events.Column) func(int) int {
			decode(c.Items())
			return func(row int) int {
				*list = values[c.Offset(row):c.Ends[row]]
				return len(*list)*width + offsetBytes
			}
		}}
	}
	shape := reflect.TypeFor[T]()
	for _, n := range slices.Backward(t.Dims) {
		shape = reflect.ArrayOf(n, shape)
	}
	variable := reflect.New(shape)
	width := t.Width()
	flat := unsafe.Slice((*T)(variable.UnsafePointer()), t.Count())
	return &branch{WriteVar: rtree.WriteVar{Value: variable.Interface()}, load: func(c *events.Column) func(int) int {
		decode(c)
		return func(row int) int {
			copy(flat, values[row*len(flat):])
			return width
		}
	}}
}

// offsetBytes is what a basket spends on the position of an entry whose size varies.
const offsetBytes = 4

func stringsBranch() *branch {
	text := new(string)
	return &branch{WriteVar: rtree.WriteVar{Value: text}, load: func(c *events.Column) func(int) int {
		all := string(c.Data)
		return func(row int) int {
			const mostForLength = 5
			*text = all[c.Offset(row):c.Ends[row]]
			return len(*text) + mostForLength + offsetBytes
		}
	}}
}

func lengthsBranch(*schema.Type) *branch {
	length := new(int32)
	return &branch{WriteVar: rtree.WriteVar{Value: length}, load: func(c *events.Column) func(int) int {
		return func(row int) int {
			*length = int32(c.Ends[row] - c.Offset(row)) // a list too long for this is too long for a basket
			return int(unsafe.Sizeof(*length))
		}
	}}
}
