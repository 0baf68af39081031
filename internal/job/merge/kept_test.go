package merge_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/internal/root/kept"
)

func keptObject(class, text string, elements ...float64) *events.Object {
	value := kept.New("", []byte(text), 40)
	kept.Add(&value, "elements", kept.Floats(elements, len(elements)))
	return &events.Object{Class: class, Value: value}
}

func mergeAll(t *testing.T, first *events.Object, others ...*events.Object) *events.Column {
	for _, other := range others {
		var err error
		first, err = merge.Objects(first, other)
		require.NoError(t, err)
	}
	return &first.Value
}

func TestEachDistinctValueIsKeptOnce(t *testing.T) {
	all := mergeAll(t, keptObject("A", "a", 1), keptObject("A", "b", 2), keptObject("A", "a", 1))
	assert.Equal(t, "{@bytes: list<opaque>, @key_length: list<int32>, elements: list<float64[1]>}", all.Type.String())
	assert.Equal(t, "ab", string(all.Children[0].Items().Data))

	all = mergeAll(t, keptObject("A", "a", 1), keptObject("B", "b", 2, 3), keptObject("A", "c", 1), keptObject("A", "a", 1))
	assert.Equal(t, "{@bytes: list<opaque>, @key_length: list<int32>, @class: list<string>}", all.Type.String())
	assert.Equal(t, "abc", string(all.Children[0].Items().Data))
	assert.Equal(t, "ABA", string(kept.Member(all, kept.Class).Items().Data))
}

func TestSumDoesNotGrowWithItsInputs(t *testing.T) {
	addend := func(mark byte, size int, edges ...float64) *events.Object {
		value := kept.New(kept.DenseClass, bytes.Repeat([]byte{mark}, size), 40)
		kept.Add(&value, kept.Binning, kept.Floats(edges, len(edges)))
		kept.Add(&value, kept.Fills, kept.Floats([]float64{1}))
		return &events.Object{Value: value}
	}
	sum := mergeAll(t, addend(1, 3<<20, 0, 1), addend(2, 3<<20, 0, 1), addend(3, 1, 0, 1))
	assert.Zero(t, kept.Member(sum, kept.Bytes).Total())
	assert.EqualValues(t, 3, kept.Member(sum, kept.Fills).Int(0))

	_, err := merge.Objects(addend(1, 1, 0, 1), addend(2, 1, 0, 2))
	assert.ErrorContains(t, err, "different bins")
}
