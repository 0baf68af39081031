package rntuple

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/root/wire"
)

func text(s string) []byte { return append(le.AppendUint32(nil, uint32(len(s))), s...) }

func recordFrame(parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(le.AppendUint64(nil, uint64(frameSizeSize+len(body))), body...)
}

func listFrame(items ...[]byte) []byte {
	list := recordFrame(le.AppendUint32(nil, uint32(len(items))), slices.Concat(items...))
	le.PutUint64(list, uint64(-len(list)))
	return list
}

// withFooter returns a copy of a fixture whose footer has other lists after its schema extension.
func (f fixture) withFooter(change func(groups [][]byte) []byte) fixture {
	const headSize, footerAt = 24, anchorPrefix + 8 + 24
	old := f.envelope(f.footer)
	rest := frame{old[headSize:], new(error)}
	rest.record()
	footer := slices.Clone(old[:len(old)-len(rest.data)])
	var groups [][]byte
	for group := range rest.records() {
		groups = append(groups, recordFrame(group.data))
	}
	footer = slices.Concat(footer, change(groups), make([]byte, checksumSize))
	size := int64(len(footer))
	le.PutUint64(footer, uint64(size<<16|footerEnvelope))
	f.footer = link{locator{at: int64(len(f.data)), stored: size}, size}
	f.data = slices.Concat(f.data, footer)
	_, _ = binary.Encode(f.anchorRecord()[footerAt:], binary.BigEndian, []int64{f.footer.at, size, size})
	f.reseal()
	return f
}

func TestAttributeSetsAreNamed(t *testing.T) {
	pristine := load(t, "types_none")
	assert.Empty(t, AttributeSets(pristine.settled(t)))
	const versionSizeAndLocator = 4 + 4 + 12
	set := func(name string) []byte { return recordFrame(make([]byte, versionSizeAndLocator), text(name)) }
	s := pristine.withFooter(func(groups [][]byte) []byte {
		return append(listFrame(groups...), listFrame(set("calibration"), set("runs"))...)
	}).settled(t)
	assert.Equal(t, []string{"calibration", "runs"}, AttributeSets(s))
}

func TestClustersInAnyOrder(t *testing.T) {
	pristine := load(t, "types_none")
	swapped := pristine.withFooter(func(groups [][]byte) []byte { return listFrame(groups[1], groups[0]) })
	eventstest.RequireEqual(t, readWhole(t, pristine.settled(t)), readWhole(t, swapped.settled(t)))

	_, err := pristine.withFooter(func(groups [][]byte) []byte { return listFrame(groups[0], groups[0]) }).open()
	require.ErrorContains(t, err, "a cluster starts at entry 0, after")
}

func TestLimitsOfFields(t *testing.T) {
	parse := func(before int, name string) (err error) {
		d, one := description{fields: make([]*field, before)}, recordFrame(make([]byte, 16), text(name), make([]byte, 12))
		d.parseSchema(&frame{slices.Concat(listFrame(one), listFrame(), listFrame(), listFrame()), &err})
		return err
	}
	require.NoError(t, parse(wire.MaxBranches-1, strings.Repeat("n", 16384)))
	require.ErrorContains(t, parse(wire.MaxBranches, "n"), "more fields than the limit of 200000")
	require.ErrorContains(t, parse(0, strings.Repeat("n", 16385)), "the limit is 16384")
}

func TestLimitOfZerosInOneRead(t *testing.T) {
	c := cursor{view: view{column: &column{owner: &field{name: "late"}}}, run: run{zeros: 1 << 40}}
	err := c.appendTo(new(events.Column), span{0, 1 << 40})
	require.ErrorIs(t, err, errors.ErrUnsupported)
	assert.ErrorContains(t, err, "the limit of 4294967296")
}
