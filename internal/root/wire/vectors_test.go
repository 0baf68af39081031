package wire

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/events"
	_ "example.org/root2h5/internal/testing/seeded"
)

// Vectors has to take every sound entry as the general decoder does, and may refuse only one that is damaged.
func TestVectorsAgreeWithTheGeneralDecoder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		item := rapid.SampledFrom([]string{"char", "short", "float", "double"}).Draw(t, "item")
		width := Number(item, "").Width
		list := func() string {
			n := rapid.IntRange(0, 20).Draw(t, "items")
			return u32(n) + string(rapid.SliceOfN(rapid.Byte(), n*width, n*width).Draw(t, "bytes"))
		}
		class, vector := "vector<"+item+">", list
		if rapid.Bool().Draw(t, "nested") {
			class = "vector<" + class + " >"
			vector = func() string {
				n := rapid.IntRange(0, 3).Draw(t, "lists")
				lists := u32(n)
				for range n {
					lists += list()
				}
				return lists
			}
		}
		plan := NewCompiler(NewCatalog(), &Facts{}).containerMember(&Element{TypeName: class}, rootSite)
		want, got := events.NewColumn(plan.Type), events.NewColumn(plan.Type)
		for range 3 {
			data := []byte("before")
			start := len(data)
			var ends []int64
			for range rapid.IntRange(1, 40).Draw(t, "entries") {
				data = append(data, counted("\x00\x09", vector())...)
				ends = append(ends, int64(len(data)))
			}
			isDamaged := rapid.Bool().Draw(t, "damaged")
			if isDamaged {
				data[rapid.IntRange(start, len(data)-1).Draw(t, "at")] ^= rapid.ByteMin(1).Draw(t, "mask")
			}
			isTaken := VectorsOf(plan.Codec).Decode(&got, data, start, ends)
			require.True(t, isTaken || isDamaged)
			for i := 0; isTaken && i < len(ends); i++ {
				var c Cursor
				c.Reset(data, start, int(ends[i]), 0)
				plan.Decode(&c, &want, 1)
				c.ExpectEnd()
				require.NoError(t, c.Err())
				start = int(ends[i])
			}
			require.True(t, want.Equal(&got))
		}
	})
}
