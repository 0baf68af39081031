package rntuple

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLinkedSetsAreRNTuples(t *testing.T) {
	f := load(t, "types_none")
	assert.Empty(t, LinkedSets(f.file(), f.anchorRecord()))

	// The set is the RNTuple as it was, through a copy of its anchor.
	anchor := slices.Clone(f.anchorRecord())
	at := len(f.data)
	f.data = slices.Concat(f.data, anchor)
	set := func(name string, at int) []byte {
		const schemaVersion = 1
		fields := le.AppendUint32(le.AppendUint32(le.AppendUint32(nil, schemaVersion), anchorSize), anchorSize)
		return recordFrame(le.AppendUint64(fields, uint64(at)), text(name))
	}
	f = f.withFooter(func(groups [][]byte) []byte {
		return append(listFrame(groups...), listFrame(set("runs", at), set("astray", 0))...)
	})
	sets := LinkedSets(f.file(), f.anchorRecord())
	require.Len(t, sets, 2)
	assert.Equal(t, LinkedSet{Name: "runs", Anchor: anchor}, sets[0])
	assert.Error(t, sets[1].Err)
}
