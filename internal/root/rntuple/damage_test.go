package rntuple

import (
	"encoding/hex"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/testing/fuzzing"
	"example.org/root2h5/schema"
)

func TestDamagedDescriptionFailsItsChecksum(t *testing.T) {
	pristine := load(t, "types_none")
	for part, at := range map[string]int64{
		"anchor":    int64(pristine.anchorAt) + 20,
		"header":    pristine.header.at + 40,
		"footer":    pristine.footer.at + 40,
		"page list": pristine.pageLists[1].at + 40,
	} {
		f := pristine.clone()
		f.data[at] ^= 1
		_, err := f.open()
		require.ErrorIs(t, err, errChecksum)
		assert.Regexp(t, "^"+part, err.Error())
	}
}

func TestDamagedPageFailsItsChecksum(t *testing.T) {
	f := load(t, "types_zstd")
	f.firstPage(t, "track.hits._0.cell")[3] ^= 1
	s := f.settled(t)
	_, err := read(s, everyEntry(s), productNamed(t, s, "track"))
	require.ErrorIs(t, err, errChecksum)
	assert.Regexp(t, `^run7.root: Events/track.hits._0.cell: page 0 of column \d+ at byte \d+: invalid checksum; the file seems damaged$`, err.Error())
	_, err = read(s, everyEntry(s), productNamed(t, s, "f32"))
	assert.NoError(t, err)
}

func TestDescriptionsThatAreRefused(t *testing.T) {
	const featuresAt, epochAt, firstSummaryAt = 8, anchorPrefix + 1, 8 + 8 + 12 + 8
	for message, c := range map[string]struct {
		alter       func(f fixture)
		unsupported bool
	}{
		"before 1.0":      {func(f fixture) { f.anchorRecord()[epochAt] = 0 }, true},
		"format 2.0":      {func(f fixture) { f.anchorRecord()[epochAt] = 2 }, true},
		"feature 1 ":      {func(f fixture) { f.envelope(f.header)[featuresAt] = 3 }, true},
		"feature 10 ":     {func(f fixture) { f.envelope(f.footer)[featuresAt+1] = 4 }, true},
		"sharded":         {func(f fixture) { f.envelope(f.pageLists[0])[firstSummaryAt+15] = 1 }, true},
		"starts at entry": {func(f fixture) { f.envelope(f.pageLists[0])[firstSummaryAt] = 9 }, false},
		"another type":    {func(f fixture) { f.envelope(f.footer)[0] = headerEnvelope }, false},
		"inside itself": {func(f fixture) {
			record, _ := f.headerRecords(t, "rvec")
			le.PutUint32(record[8:], uint32(f.fieldNamed(t, "rvec._0").id))
		}, false},
	} {
		f := load(t, "types_none")
		c.alter(f)
		f.reseal()
		_, err := f.open()
		require.ErrorContains(t, err, message)
		assert.Equal(t, c.unsupported, errors.Is(err, errors.ErrUnsupported), message)
	}
}

func TestValuesThatAreRefused(t *testing.T) {
	for _, c := range []struct {
		field   string
		at      int
		message string
	}{
		{"rvec", 1, "go backwards"},
		{"rvec", 7, "go backwards"},
		{"rvec", 8 + 1, "elements, and need"},
		{"variant", 8, "of alternative 199"},
		{"variant", 4, "elements, and need"},
	} {
		f := load(t, "types_none")
		f.firstPage(t, c.field)[c.at] = 200
		s := f.settled(t)
		_, err := read(s, events.Range{End: 2}, productNamed(t, s, c.field))
		assert.ErrorContains(t, err, c.message)
	}
}

func TestUnknownFieldsAreOpaqueAndLeaveTheOthers(t *testing.T) {
	f := load(t, "types_none")
	want := readWhole(t, f.settled(t))
	const roleAt = 12
	for _, name := range []string{"rvec", "string"} {
		record, _ := f.headerRecords(t, name)
		record[roleAt] = 9
	}
	_, column := f.headerRecords(t, "pair._0")
	column[0] = 0x77
	f.reseal()
	s := f.settled(t)
	got := readWhole(t, s)

	rvec, text, pair := productNamed(t, s, "rvec"), productNamed(t, s, "string"), productNamed(t, s, "pair")
	for reason, c := range map[string]struct{ want, got *events.Column }{
		"field rvec has the unknown structural role 9, so its values are left out": {&want[rvec], &got[rvec]},
		"field _0 has a column of the unknown type 0x77 with 32 bits, so its values are left out": {
			&want[pair].Children[0], &got[pair].Children[0]},
	} {
		assert.Equal(t, schema.OpaqueBecause(reason), c.got.Type)
		*c.want = events.Column{Type: c.got.Type, Ends: make([]int64, s.schema.Entries)}
	}
	want[pair].Type = got[pair].Type
	want[text].Type = schema.OpaqueBecause("") // its bytes are kept
	eventstest.RequireEqual(t, want, got)
}

func TestLocators(t *testing.T) {
	parse := func(text string) (locator, error) {
		data, err := hex.DecodeString(text)
		require.NoError(t, err)
		l := (&frame{data, &err}).locator()
		return l, err
	}
	// As ROOT serializes it.
	large, err := parse("ecfffffe" + "00f2052a01000000" + "9a78563412000000")
	require.NoError(t, err)
	assert.Equal(t, locator{at: 0x123456789a, stored: 5_000_000_000}, large)

	_, err = parse("f0fffffd" + "10000000" + "0100000000000000")
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

// FuzzRead edits a fixture and mends its checksums.
func FuzzRead(f *testing.F) {
	var fixtures []fixture
	for i, name := range bareFixtures {
		x := load(f, name)
		fixtures = append(fixtures, x)
		for _, l := range []link{x.header, x.footer, x.pageLists[0], {locator: x.clusters[0].columns[0].pages[0].locator}} {
			f.Add(uint8(i), append(le.AppendUint16(nil, uint16(l.at+l.stored/2)), 0, 1))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		x := fixtures[int(which)%len(fixtures)].clone()
		fuzzing.LimitAllocation(t, 256<<20)
		fuzzing.Edit(x.data, edits)
		x.reseal()
		s, err := x.open()
		if err != nil {
			return
		}
		entries := events.Range{End: min(s.schema.Entries, 50)}
		for i := range s.products {
			// Deferred columns can rightly hold any number of zeros.
			if s.entriesIn(i, 1<<24)*2 < entries.End || s.Settle(t.Context(), []int{i}, entries, 1) != nil {
				continue
			}
			if columns, err := read(s, entries, i); err == nil {
				eventstest.RequireWellFormed(t, &columns[0], entries.End)
			}
		}
	})
}
