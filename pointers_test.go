package root2h5_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/schema"
)

type (
	vertex struct {
		ID    int
		Next  *vertex
		Edges []*vertex
		Named map[int]*vertex
		Owner *graph
	}
	graph struct {
		Roots []*vertex
		Self  *graph
	}
)

func drawGraph(t *rapid.T, g *graph) {
	vertices := make([]*vertex, rapid.IntRange(0, 12).Draw(t, "vertices")+1)
	for i := 1; i < len(vertices); i++ {
		vertices[i] = &vertex{ID: i}
	}
	anyVertex, anyGraph := rapid.IntRange(0, len(vertices)-1), rapid.IntRange(0, 2)
	graphs := []*graph{nil, g, {Self: g}}
	some := func() (list []*vertex) {
		for _, i := range rapid.SliceOfN(anyVertex, 0, 3).Draw(t, "edges") {
			list = append(list, vertices[i])
		}
		return list
	}
	for _, v := range vertices[1:] {
		v.Next, v.Edges, v.Owner = vertices[anyVertex.Draw(t, "next")], some(), graphs[anyGraph.Draw(t, "owner")]
		v.Named = map[int]*vertex{v.ID: vertices[anyVertex.Draw(t, "named")]}
	}
	g.Roots, g.Self = some(), graphs[anyGraph.Draw(t, "self")]
}

// outline lists all that a graph leads to, with each pointer as the order in which it was first met.
// Two outlines are equal if and only if the graphs have the same values, sharing and cycles.
func outline(g *graph) (steps []int) {
	met := map[any]int{(*graph)(nil): -1, (*vertex)(nil): -2}
	var queue []any
	meet := func(p any) {
		if _, known := met[p]; !known {
			met[p], queue = len(met), append(queue, p)
		}
		steps = append(steps, met[p])
	}
	meetAll := func(list []*vertex) {
		steps = append(steps, len(list))
		for _, v := range list {
			meet(v)
		}
	}
	meet(g)
	for ; len(queue) > 0; queue = queue[1:] {
		switch p := queue[0].(type) {
		case *graph:
			meetAll(p.Roots)
			meet(p.Self)
		case *vertex:
			steps = append(steps, p.ID)
			meetAll(append([]*vertex{p.Next, p.Named[p.ID]}, p.Edges...))
			meet(p.Owner)
		}
	}
	return steps
}

func TestRandomGraphs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := make([]struct{ A, B graph }, rapid.IntRange(1, 4).Draw(t, "entries"))
		for i := range want {
			drawGraph(t, &want[i].A)
			drawGraph(t, &want[i].B)
		}
		each(t, stored(t, want, drawOptions(t)...), len(want), func(entry int, got *struct{ A, B graph }) {
			require.Equal(t, outline(&want[entry].A), outline(&got.A))
			require.Equal(t, outline(&want[entry].B), outline(&got.B))
		}, drawLimits(t))
	})
}

type link struct {
	Value      int32
	Next, Prev *link
}

func TestH5pyFollowsPointers(t *testing.T) {
	first, second := &link{Value: 7}, &link{Value: 8}
	first.Next, second.Next, second.Prev = second, second, first
	image, err := writeImage([]one[*link]{{first}, {}, {&link{Value: 9}}})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "links.h5")
	require.NoError(t, os.WriteFile(path, image, 0o600))
	assert.Equal(t, "[0, -1, 0] [0, -1, 0] [2, 2, 3] [7, 8, 9] [1, 1, -1] [-1, 0, -1]\n", oracle.Python(t, `
import h5py, sys
v = h5py.File(sys.argv[1])["Events/V"]
print(*(v[path][...].tolist() for path in ["value/table", "value/row", "@objects/link/Value/cumulative_length"] +
    ["@objects/link/%s/flattened_data" % member for member in ["Value", "Next/row", "Prev/row"]]))`, path))
}

func TestPointersThatWouldComeBackAsCopies(t *testing.T) {
	type event struct {
		Links      []link
		Head, Tail *link
		Inline     link
		Number     *int32
	}
	for want, spoil := range map[string]func(*event){
		"shares an object with event.":                               func(e *event) { e.Tail = e.Head },
		"event.Tail: it points at memory that the slice event.Links": func(e *event) { e.Tail = &e.Links[1] },
		"event.Tail: it points into the event":                       func(e *event) { e.Tail = &e.Inline },
		"event.Number: it points into the event":                     func(e *event) { e.Number = &e.Inline.Value },
		"event.Number: it points inside an object that event.Head":   func(e *event) { e.Number = &e.Head.Value },
	} {
		all := []event{{Links: make([]link, 2), Head: new(link)}}
		all[0].Inline.Next = &all[0].Inline
		_, err := writeImage(all)
		require.NoError(t, err)
		spoil(&all[0])
		_, err = writeImage(all)
		assert.ErrorContains(t, err, want)
	}
}

func TestPointersThatLeadNowhere(t *testing.T) {
	type raw struct {
		Pointer struct {
			Table int16 `root2h5:"table"`
			Row   int32 `root2h5:"row"`
		}
		Tables struct {
			Numbers []int32
			Texts   []string
		} `root2h5:"@objects"`
	}
	for want, pointer := range map[string][2]int{
		"row 1 of 1": {0, 1}, "row -1 of 1": {0, -1}, "table 2, which is not there": {2, 0}, "table -3": {-3, 0},
		"a pointer to a Texts": {1, 0}, "cannot point at its product": {schema.ProductPointer, 0},
	} {
		var event one[raw]
		event.V.Tables.Numbers, event.V.Tables.Texts = []int32{5}, []string{"five"}
		event.V.Pointer.Table, event.V.Pointer.Row = int16(pointer[0]), int32(pointer[1])
		_, err := loop[one[struct{ Pointer *int32 }]](t.Context(), stored(t, []one[raw]{event}))
		assert.ErrorContains(t, err, want)
	}
}
