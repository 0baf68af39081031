package root2h5_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5"
)

// Column guesses the final size from the entries so far, and these mislead it in either direction.
func TestColumnOfSkewedLists(t *testing.T) {
	const entries = 3000
	type event struct{ Hits [][]int32 }
	for name, isFull := range map[string]func(entry int) bool{
		"first":  func(entry int) bool { return entry < 100 },
		"last":   func(entry int) bool { return entry >= entries-100 },
		"spikes": func(entry int) bool { return entry%701 < 20 },
		"all":    func(int) bool { return true },
		"none":   func(int) bool { return false },
	} {
		all := make([]event, entries)
		for i := range all {
			for list := 0; isFull(i) && list < 1+i%7; list++ {
				all[i].Hits = append(all[i].Hits, slices.Repeat([]int32{int32(10*i + list)}, (i+list)%23))
			}
		}
		for _, l := range layouts {
			f := stored(t, all, root2h5.Layout(l))
			for _, r := range [][2]int64{{0, entries}, {50, 2950}, {1500, 2 * entries}, {7, 8}, {9, 9}, {entries + 1, entries + 5}} {
				want, wantOffsets := []int32(nil), [][]int64{{0}, {0}}
				for _, e := range all[min(r[0], entries):min(r[1], entries)] {
					for _, list := range e.Hits {
						want = append(want, list...)
						wantOffsets[1] = append(wantOffsets[1], int64(len(want)))
					}
					wantOffsets[0] = append(wantOffsets[0], int64(len(wantOffsets[1])-1))
				}
				which := fmt.Sprint(name, l, r)
				got, offsets, err := root2h5.Column[int32](t.Context(), f, "Hits", root2h5.Entries(r[0], r[1]), root2h5.Limits(8000, 2))
				require.NoError(t, err, which)
				require.Equal(t, want, got, which)
				require.Equal(t, wantOffsets, offsets, which)
				require.LessOrEqual(t, cap(got), 2*len(got), which)
				require.LessOrEqual(t, cap(offsets[1]), 2*len(offsets[1]), which)
			}
		}
	}
}
