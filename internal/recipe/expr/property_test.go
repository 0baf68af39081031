package expr_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/recipe/expr"
	_ "example.org/root2h5/internal/testing/seeded"
	"example.org/root2h5/schema"
)

// sort is the type of a random expression's items. A float64 may turn out to be a float32 or a literal.
type sort int

const (
	booleans sort = iota
	integers
	floats
)

// sample is an expression with its meaning.
type sample struct {
	text string
	eval func(*event) any
}

// world has products of every sort and depth, whose lists often agree in their lengths.
type world struct {
	*rand.Rand
	*eventstest.Source
	leaves [3][3][]sample
}

func oneOf[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

func newWorld(seed uint64) *world {
	const entries = 12
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), Source: eventstest.NewSource("t", entries)}
	for _, kind := range []schema.Kind{schema.Bool, schema.Int32, schema.Int64, schema.Uint64, schema.Float32, schema.Float64} {
		number := schema.Of(kind)
		w.addProduct(kind, 0, number, "", seed)
		w.addProduct(kind, 1, schema.ListOf(number), "", seed)
		w.addProduct(kind, 1, schema.ListOf(schema.RecordOf("", schema.Field{Name: "m", Type: number})), ".m", seed)
		w.addProduct(kind, 2, schema.ListOf(schema.ListOf(number)), "", seed)
		if w.IntN(3) == 0 {
			w.addProduct(kind, 1, schema.ListOf(number), "", seed+1)
			w.addProduct(kind, 2, schema.ListOf(schema.Of(kind, 2)), "", seed)
		}
	}
	return w
}

func (w *world) addProduct(kind schema.Kind, depth int, t *schema.Type, member string, lengthSeed uint64) {
	outer, inner := rand.New(rand.NewPCG(lengthSeed, 1)), rand.New(rand.NewPCG(lengthSeed, 2))
	values := make([]any, w.Tree.Entries)
	for i := range values {
		values[i] = w.value(t, outer, inner)
	}
	index, name := len(w.Columns), fmt.Sprint(kind, "_", len(w.Columns))
	w.Add(name, t, values...)
	s := integers
	if kind == schema.Bool {
		s = booleans
	} else if kind.IsFloat() {
		s = floats
	}
	w.leaves[s][depth] = append(w.leaves[s][depth], sample{name + member, func(e *event) any { return valueAt(&w.Columns[index], e.row, 0) }})
}

func (w *world) value(t *schema.Type, outer, inner *rand.Rand) any {
	switch {
	case t.Kind == schema.List:
		items := make([]any, outer.IntN(4))
		for i := range items {
			items[i] = w.value(t.Elem, inner, nil)
		}
		return items
	case t.Kind == schema.Record:
		return []any{w.value(t.Fields[0].Type, outer, inner)}
	case len(t.Dims) > 0:
		return []any{w.value(schema.Of(t.Kind), nil, nil), w.value(schema.Of(t.Kind), nil, nil)}
	case t.Kind == schema.Bool:
		return w.IntN(2) == 0
	case t.Kind.IsFloat():
		return oneOf(w, 0, 1, -1, 2.1, 0.1, 2.5, w.NormFloat64(), math.NaN(), math.Inf(1), 0x1p53, 0x1p63, -0x1p63, 0x1p64)
	case w.IntN(5) == 0:
		return oneOf[int64](w, math.MaxInt64, math.MinInt64, 1<<53+1, -1, w.Int64())
	}
	return w.IntN(4)
}

func (w *world) draw(s sort, depth, size int) sample {
	if size == 0 {
		return w.leaf(s, depth)
	}
	switch choice := w.IntN(8); {
	case choice == 0:
		return w.indexed(s, depth, size-1)
	case choice == 1 && depth < 2:
		return w.reduced(s, depth, size-1)
	case choice == 2:
		return w.unary(s, depth, size-1)
	case choice == 3:
		return w.draw(s, depth, size-1)
	}
	depths := []int{depth, w.IntN(depth + 1)}
	w.Shuffle(2, func(i, j int) { depths[i], depths[j] = depths[j], depths[i] })
	return w.binary(s, func(side int, s sort) sample { return w.draw(s, depths[side], w.IntN(size)) })
}

func (w *world) leaf(s sort, depth int) sample {
	if depth == 0 && s == floats && w.IntN(2) == 0 {
		f := oneOf(w, 2.1, 0.1, 1, 0x1p63)
		return sample{fmt.Sprintf("%.20e", f), func(*event) any { return literal(f) }}
	}
	return oneOf(w, w.leaves[s][depth]...)
}

func (w *world) indexed(s sort, depth, size int) sample {
	if depth > 0 && w.IntN(2) == 0 {
		list, mask := w.draw(s, depth, size), w.draw(booleans, 1+w.IntN(depth), size)
		return sample{list.text + "[" + mask.text + "]", func(e *event) any {
			l, m := list.eval(e), mask.eval(e)
			if !sameLengths(l, m) {
				e.abort()
				return []any{}
			}
			return chosen(l, m)
		}}
	}
	levels := oneOf(w, min(depth, 1), depth/2)
	list, by := w.draw(s, depth+1-levels, size), w.draw(integers, levels, size/2)
	if i := int64(w.IntN(4) - 2); levels == 0 && w.IntN(3) > 0 {
		by = sample{fmt.Sprint(i), func(*event) any { return big.NewInt(i) }}
	}
	blank := zero(s)
	if depth > levels {
		blank = []any{}
	}
	return sample{list.text + "[" + by.text + "]", func(e *event) any {
		l := list.eval(e)
		return below(levels, by.eval(e), func(i any) any { return e.at(l, i, blank) })
	}}
}

func zero(s sort) any { return []any{false, new(big.Int), 0.0}[s] }

func (w *world) reduced(s sort, depth, size int) sample {
	name := oneOf(w, [][]string{{"any", "all"}, {"sum", "min", "max", "len"}, {"min", "max"}}[s]...)
	list := w.draw(s, depth+1, size)
	if name == "len" && depth > 0 {
		name = "sum"
	}
	return sample{name + "(" + list.text + ")", func(e *event) any {
		return below(depth, list.eval(e), func(v any) any { return e.reduce(name, s, v.([]any)) })
	}}
}

func (e *event) reduce(name string, s sort, items []any) any {
	switch name {
	case "any":
		return slices.Contains(items, true)
	case "all":
		return !slices.Contains(items, false)
	case "len":
		return big.NewInt(int64(len(items)))
	case "sum":
		total := new(big.Int)
		for _, i := range items {
			total.Add(total, i.(*big.Int))
		}
		return e.inRange(total)
	}
	if len(items) == 0 {
		e.fail()
		return zero(s)
	}
	best := items[0]
	for _, item := range items {
		if s == floats {
			best = floatArithmetic(name, best, item)
		} else if compare("<", item, best) == (name == "min") {
			best = item
		}
	}
	return best
}

func (w *world) unary(s sort, depth, size int) sample {
	x := w.draw(s, depth, size)
	op := oneOf(w, [][]string{{"!", "not ", "~"}, {"-"}, {"-"}}[s]...)
	return sample{"(" + op + x.text + ")", func(e *event) any {
		return below(depth, x.eval(e), func(v any) any {
			switch s {
			case booleans:
				return !v.(bool)
			case integers:
				return e.integerOp("-", new(big.Int), v.(*big.Int))
			}
			return floatArithmetic("*", v, literal(-1))
		})
	}}
}

func (w *world) binary(s sort, operand func(side int, s sort) sample) sample {
	join := func(op string, a, b sample, f func(e *event, x, y any) any) sample {
		return sample{"(" + a.text + op + b.text + ")", func(e *event) any {
			return e.broadcast(a.eval(e), b.eval(e), func(x, y any) any { return f(e, x, y) })
		}}
	}
	switch {
	case s == integers:
		op := oneOf(w, "+", "-", "*", "%", "&", "|", "<<", ">>")
		return join(op, operand(0, s), operand(1, s), func(e *event, x, y any) any { return e.integerOp(op, x.(*big.Int), y.(*big.Int)) })
	case s == floats:
		op := oneOf(w, "+", "-", "*", "/")
		return join(op, operand(0, s), operand(1, oneOf(w, integers, floats)), func(_ *event, x, y any) any { return floatArithmetic(op, x, y) })
	case w.IntN(2) == 0:
		op := oneOf(w, "<", "<=", "==", "!=", ">=", ">")
		return join(op, operand(0, sort(w.IntN(3))), operand(1, sort(w.IntN(3))), func(_ *event, x, y any) any { return compare(op, x, y) })
	}
	return logic(oneOf(w, "&&", "||", " and ", " or "), operand(0, s), operand(1, s))
}

func logic(op string, a, b sample) sample {
	decisive := op == "||" || op == " or "
	return sample{"(" + a.text + op + b.text + ")", func(e *event) any {
		left, before := a.eval(e), e.skipping
		if !slices.Contains(flatten(left), any(!decisive)) {
			e.skipping++
		}
		right := b.eval(e)
		e.skipping = before
		return e.broadcast(left, right, func(x, y any) any { return (x == decisive || y == decisive) == decisive })
	}}
}

// rows returns some entries of the products that an expression reads.
func rows(source *eventstest.Source, e expr.Expression, entries events.Range) (columns []*events.Column) {
	for _, p := range e.Products {
		c := events.NewColumn(source.Columns[p].Type)
		c.AppendRows(&source.Columns[p], int(entries.Start), int(entries.End))
		columns = append(columns, &c)
	}
	return columns
}

func TestColumnsGiveWhatSingleEventsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(rapid.Uint64().Draw(t, "seed"))
		for range 100 {
			s, depth := sort(w.IntN(3)), oneOf(w, 0, 0, 1, 2)
			x := w.draw(s, depth, w.IntN(6))
			for start := int64(0); start < w.Tree.Entries; {
				entries := events.Range{Start: start, End: start + 1 + w.Int64N(w.Tree.Entries-start)}
				w.check(t, x, s == booleans && depth == 0, entries)
				start = entries.End
			}
		}
	})
}

func (w *world) check(t *rapid.T, x sample, isCut bool, entries events.Range) {
	var want []float64
	var passes []byte
	var broken []string
	for row := entries.Start; row < entries.End; row++ {
		e := &event{row: int(row)}
		values := flatten(x.eval(e))
		if e.broken {
			broken = append(broken, fmt.Sprintf("entry %d: ", row))
		}
		if passes = append(passes, 0); e.failed {
			continue
		}
		for _, v := range values {
			want, passes[len(passes)-1] = append(want, toFloat(v)), byte(toFloat(v == true))
		}
	}
	q, err := expr.NewQuantity(x.text, w.Tree)
	require.NoError(t, err, x.text)
	got, err := q.Append(nil, rows(w.Source, q.Expression, entries), entries)
	if broken != nil {
		require.Error(t, err, x.text)
		require.True(t, slices.ContainsFunc(broken, func(s string) bool { return err.Error()[:len(s)] == s }), "%s: %v", x.text, err)
		return
	}
	require.NoError(t, err, x.text)
	require.Equal(t, fmt.Sprint(want), fmt.Sprint(got), x.text)
	if isCut {
		c, err := expr.NewCondition(x.text, w.Tree)
		require.NoError(t, err)
		verdicts := make([]byte, entries.Len())
		require.NoError(t, c.Test(verdicts, rows(w.Source, c.Expression, entries), entries))
		require.Equal(t, passes, verdicts, x.text)
	}
}
