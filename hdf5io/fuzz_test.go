//go:build !race

package hdf5io

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/fuzzing"
)

// edited returns a copy of the seed with edits, which pass over its long runs of zeros, and with its checksums repaired.
func (s seed) edited(edits []byte) []byte {
	var places []int
	var dense []byte
	zeros := 0
	for i, b := range s.data {
		if zeros++; b != 0 {
			zeros = 0
		}
		if zeros <= 2*addressSize {
			places, dense = append(places, i), append(dense, b)
		}
	}
	fuzzing.Edit(dense, edits)
	data := bytes.Clone(s.data)
	for i, place := range places {
		data[place] = dense[i]
	}
	return s.repaired(data)
}

// readOtherWays reads each dataset whole, as a strided slab and as a stored chunk.
func readOtherWays(g *Group, seen map[int64]bool) {
	seen[g.Address()] = true
	for _, name := range g.Names() {
		switch o, _ := g.Open(name); o := o.(type) {
		case *Group:
			if !seen[o.Address()] {
				readOtherWays(o, seen)
			}
		case *Dataset:
			_, _ = o.Value()
			_, _, _ = o.ReadChunk(nil, 1)
			slab, size := Slab{}, int64(o.Type().Size())
			for _, length := range o.Shape() {
				count := min(length, 2)
				slab.Start, slab.Count, slab.Stride = append(slab.Start, 0), append(slab.Count, count), append(slab.Stride, max(1, length-1))
				size = min(size*count, 1<<20)
			}
			_ = o.ReadSlab(slab, make([]byte, min(size, 1<<20)))
			_, _, _ = o.ReadVarLenSlab(slab, nil, nil)
		}
	}
}

const fuzzMemory = 256 << 20

func FuzzRead(f *testing.F) {
	all := seeds(f)
	for i := range all {
		f.Add(uint8(i), []byte("\x00\x01\x01\x00"))
	}
	f.Fuzz(func(t *testing.T, from uint8, edits []byte) {
		fuzzing.LimitAllocation(t, fuzzMemory)
		s := all[int(from)%len(all)]
		data := s.edited(edits)
		s.readDamaged(t, data)
		if file, err := openBytes(data); err == nil {
			readOtherWays(file.Root(), map[int64]bool{})
		}
	})
}

// Whatever Reopen accepts, it writes again so that it can be reopened.
func FuzzReopen(f *testing.F) {
	all := []seed{newSeed(sample(f, 10).data), newSeed(build(f, writeRarities).data)}
	for i := range all {
		f.Add(uint8(i), []byte("\x00\x01\x01\x00"))
	}
	f.Fuzz(func(t *testing.T, from uint8, edits []byte) {
		fuzzing.LimitAllocation(t, fuzzMemory)
		m := &image{data: all[int(from)%len(all)].edited(edits)}
		w, err := Reopen(m, int64(len(m.data)))
		if err != nil {
			return
		}
		for _, name := range []string{"alias", "blobs", "zstd:1", "rows"} {
			if d, err := childAs[*DatasetWriter](w.Root(), name, "dataset"); err == nil && d.old != nil {
				if _, err := w.Root().ContinueDataset(name, d.spec, nil); err != nil {
					return
				}
			}
		}
		require.NoError(t, w.Close())
		require.NoError(t, m.reopen().Close())
	})
}
