package expr_test

import (
	"math"
	"math/big"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// This file evaluates one event at a time, on Go values: bool, *big.Int, float32, float64, literal, string and []any.

// literal is a float that no product has a part in.
type literal float64

// event is the state of one event's evaluation.
type event struct {
	row int
	// skipping is positive on the right of an && or || that has been decided.
	skipping       int
	failed, broken bool
}

func (e *event) fail()  { e.failed = e.failed || e.skipping == 0 }
func (e *event) abort() { e.broken = e.broken || e.skipping == 0 && !e.failed }

// valueAt returns a row of a column, with each record replaced by one of its members.
func valueAt(c *events.Column, row, member int) any {
	switch c.Type.Kind {
	case schema.Record:
		return valueAt(&c.Children[member], row, member)
	case schema.String:
		return string(c.Bytes(row))
	case schema.List:
		items := []any{}
		for i := c.Offset(row); i < c.Ends[row]; i++ {
			items = append(items, valueAt(c.Items(), int(i), member))
		}
		return items
	}
	return numbersAt(c, row, c.Type.Dims)
}

func numbersAt(c *events.Column, i int, dims []int) any {
	switch kind := c.Type.Kind; {
	case len(dims) > 0:
		items := make([]any, dims[0])
		for j := range items {
			items[j] = numbersAt(c, i*dims[0]+j, dims[1:])
		}
		return items
	case kind == schema.Bool:
		return c.Bits(i) == 1
	case kind == schema.Float32:
		return float32(c.Float(i))
	case kind == schema.Float64:
		return c.Float(i)
	case kind.IsSigned():
		return big.NewInt(c.Int(i))
	}
	return new(big.Int).SetUint64(c.Bits(i))
}

func toFloat(v any) float64 {
	switch v := v.(type) {
	case float32:
		return float64(v)
	case literal:
		return float64(v)
	case *big.Int:
		f, _ := v.Float64()
		return f
	case bool:
		if v {
			return 1
		}
		return 0
	}
	return v.(float64)
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func inFloat32(a, b any) bool {
	return is[float32](a) && (is[float32](b) || is[literal](b)) || is[literal](a) && is[float32](b)
}

func flatten(v any) (all []any) {
	if items, ok := v.([]any); ok {
		for _, item := range items {
			all = append(all, flatten(item)...)
		}
		return all
	}
	return []any{v}
}

func sameLengths(a, b any) bool {
	x, isList := a.([]any)
	y, bothLists := b.([]any)
	return !isList || !bothLists || slices.EqualFunc(x, y, sameLengths)
}

func (e *event) broadcast(a, b any, f func(a, b any) any) any {
	if !sameLengths(a, b) {
		e.abort()
		return []any{}
	}
	x, aIsList := a.([]any)
	y, bIsList := b.([]any)
	if !aIsList && !bIsList {
		return f(a, b)
	}
	results := make([]any, max(len(x), len(y)))
	for i := range results {
		if aIsList {
			a = x[i]
		}
		if bIsList {
			b = y[i]
		}
		results[i] = e.broadcast(a, b, f)
	}
	return results
}

// below applies f to what lies below so many levels of lists.
func below(levels int, v any, f func(any) any) any {
	if levels == 0 {
		return f(v)
	}
	results := []any{}
	for _, item := range v.([]any) {
		results = append(results, below(levels-1, item, f))
	}
	return results
}

func chosen(list, mask any) any {
	results := []any{}
	for i, m := range mask.([]any) {
		if item := list.([]any)[i]; !is[bool](m) {
			results = append(results, chosen(item, m))
		} else if m.(bool) {
			results = append(results, item)
		}
	}
	return results
}

func (e *event) at(list, position, blank any) any {
	items, i := list.([]any), position.(*big.Int)
	if n := int64(len(items)); i.IsInt64() && -n <= i.Int64() && i.Int64() < n {
		return items[(i.Int64()+n)%n]
	}
	e.fail()
	return blank
}

func (e *event) inRange(i *big.Int) *big.Int {
	if limit := new(big.Int).Lsh(big.NewInt(1), 64); i.Cmp(limit) < 0 && i.Cmp(limit.Neg(limit)) >= 0 {
		return i
	}
	e.abort()
	return new(big.Int)
}

func (e *event) integerOp(op string, a, b *big.Int) *big.Int {
	result := new(big.Int)
	if op == "%" && b.Sign() == 0 || (op == "<<" || op == ">>") && (!b.IsUint64() || b.Uint64() > 63) {
		e.abort()
		return result
	}
	switch op {
	case "%":
		if result.Mod(a, b); b.Sign() < 0 && result.Sign() != 0 {
			result.Add(result, b)
		}
	case "<<":
		result.Lsh(a, uint(b.Uint64()))
	case ">>":
		result.Rsh(a, uint(b.Uint64()))
	default:
		map[string]func(a, b *big.Int) *big.Int{"+": result.Add, "-": result.Sub, "*": result.Mul, "&": result.And, "|": result.Or}[op](a, b)
	}
	return e.inRange(result)
}

func floatOp[T float32 | float64](op string, a, b T) T {
	return map[string]T{"+": a + b, "-": a - b, "*": a * b, "/": a / b, "min": min(a, b), "max": max(a, b)}[op]
}

func floatArithmetic(op string, a, b any) any {
	x, y := toFloat(a), toFloat(b)
	if inFloat32(a, b) {
		return floatOp(op, float32(x), float32(y))
	} else if is[literal](a) && is[literal](b) {
		return literal(floatOp(op, x, y))
	}
	return floatOp(op, x, y)
}

func compare(op string, a, b any) bool {
	if math.IsNaN(toFloat(a)) || math.IsNaN(toFloat(b)) {
		return op == "!="
	}
	exact := func(v any) *big.Float {
		if i, ok := v.(*big.Int); ok {
			return new(big.Float).SetInt(i)
		} else if inFloat32(a, b) {
			return big.NewFloat(float64(float32(toFloat(v))))
		}
		return big.NewFloat(toFloat(v))
	}
	c := exact(a).Cmp(exact(b))
	return map[string]bool{"<": c < 0, "<=": c <= 0, "==": c == 0, "!=": c != 0, ">=": c >= 0, ">": c > 0}[op]
}
