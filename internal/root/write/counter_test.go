package write_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

func TestListsOfOnePrefixShareACounterIfTheyAgree(t *testing.T) {
	const entries = 3000
	usual := listsOf(func(row int) int { return row % 4 })
	differsAtTheEnd := listsOf(func(row int) int { return row%4 + row/(entries-1) })
	source := newTable(entries).add("Jet_odd", byteList, differsAtTheEnd).add("Jet_pt", byteList, usual).
		add("Muon_pt", byteList, usual).add("Jet_eta", byteList, usual)
	added, _ := roundTrip(t, source, 1<<12)
	assert.Equal(t, []string{"nJet_odd", "nJet", "nMuon"}, added)
}

func TestCountersThatListsHad(t *testing.T) {
	for want, counters := range map[string][2]string{
		"njets": {"njets", "njets"},
		"size":  {"", "size"},
		"nJet":  {"nJet_pt", "nJet_eta"},
	} {
		lengths := listsOf(func(row int) int { return row })
		source := newTable(3).add("Jet_pt", byteList, lengths).add("Jet_eta", byteList, lengths)
		source.tree.Products[0].Counter = counters[0]
		source.tree.Products[1].Counter = counters[1]
		added, _ := roundTrip(t, source, 1<<20)
		assert.Equal(t, []string{want}, added)
	}
}

func TestCompoundSaysNothingAboutLengths(t *testing.T) {
	source := newTable(3).add("id", schema.Of(schema.Uint8), func(c *events.Column, row int) { c.Grow(1)[0] = byte(row) }).
		add("Jet_pt", byteList, listsOf(func(row int) int { return row })).
		add("Muon_pt", byteList, listsOf(func(int) int { return 1 }))
	source.tree = *source.tree.AsCompound("all")
	added, _ := roundTrip(t, source, 1<<20)
	assert.Equal(t, []string{"nJet", "nMuon"}, added)
}
