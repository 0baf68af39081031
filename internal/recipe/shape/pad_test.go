package shape_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/schema"
)

// jets draws three lists of numbers with one counter.
func jets(t *rapid.T, entries int64) *eventstest.Source {
	s := eventstest.NewSource("Events", entries)
	lengths := eventstest.Column(t, schema.ListOf(schema.RecordOf("")), int(entries))
	for i, item := range []*schema.Type{schema.Of(schema.Uint8), schema.Of(schema.Float32), schema.Of(schema.Int16, 3)} {
		p := s.Add("Jet_"+item.Kind.String(), schema.ListOf(item))
		p.Entries, p.Counter = entries, "nJet"
		s.Columns[i].Ends, s.Columns[i].Children[0] = lengths.Ends, eventstest.Column(t, item, int(lengths.Total()))
	}
	return s
}

func padAll(t tester, source events.Source, length int, fill string) (events.Source, []shape.Collection) {
	var pads []shape.Pad
	for i, p := range source.Schema().Products {
		if shape.CanPad(p.Type) {
			pads = append(pads, shape.Pad{Product: i, Length: length, Fill: fill})
		}
	}
	padding, err := shape.NewPadding(source, pads)
	require.NoError(t, err)
	tally, err := padding.Survey(t.Context(), events.All, batch.Options{})
	require.NoError(t, err)
	return padding.Apply(tally)
}

func TestPaddingIsThatOfEachEntry(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries, length := rapid.Int64Range(0, 2500).Draw(t, "entries"), rapid.IntRange(1, 5).Draw(t, "length")
		source := jets(t, entries)
		padding, err := shape.NewPadding(source, []shape.Pad{
			{Product: 2, Length: length, Fill: "7"}, {Product: 1, Length: length, Fill: "7"}, {Product: 0, Length: length, Fill: "7"},
		})
		require.NoError(t, err)
		// Two ranks survey a part each.
		middle := rapid.Int64Range(0, entries).Draw(t, "middle")
		tally, err := padding.Survey(t.Context(), events.Range{End: middle}, batch.Options{})
		require.NoError(t, err)
		rest, err := padding.Survey(t.Context(), events.Range{Start: middle, End: entries}, batch.Options{Events: 700})
		require.NoError(t, err)
		for i, n := range rest {
			tally[i] += n
		}
		padded, collections := padding.Apply(tally)

		want, cutOff := paddedByHand(source, length)
		eventstest.RequireEqual(t, want, copied(t, padded))
		require.Equal(t, []shape.Collection{
			{Valid: "Jet_valid", Products: []string{"Jet_uint8", "Jet_float32", "Jet_int16"}, Length: length, CutOff: cutOff},
		}, collections)
	})
}

func paddedByHand(source *eventstest.Source, length int) (columns []events.Column, cutOff int64) {
	valid := events.NewColumn(schema.Of(schema.Bool, length))
	for i, lists := range source.Columns {
		item := lists.Type.Elem
		c, filler := events.NewColumn(item), eventstest.ColumnOf(item, []any{7, 7, []int{7, 7, 7}}[i])
		valid.Data, cutOff = nil, 0
		for entry, end := range lists.Ends {
			start := int(lists.Offset(entry))
			cutOff += max(0, end-int64(start+length))
			for row := start; row < start+length; row++ {
				if valid.Data = append(valid.Data, 0); row < int(end) {
					c.AppendRows(lists.Items(), row, row+1)
					valid.Data[len(valid.Data)-1] = 1
				} else {
					c.AppendRows(&filler, 0, 1)
				}
			}
		}
		c.Type = schema.Of(item.Kind, append([]int{length}, item.Dims...)...)
		columns = append(columns, c)
	}
	return append(columns, valid), cutOff
}

func TestRecordsArePaddedWithNaNAndZero(t *testing.T) {
	record := func(dims ...int) *schema.Type {
		return schema.RecordOf("", schema.Field{Name: "pt", Type: schema.Of(schema.Float32, dims...)}, schema.Field{Name: "q", Type: schema.Of(schema.Int8, dims...)})
	}
	s := eventstest.NewSource("t", 1)
	s.Add("n", schema.Of(schema.Int8), 1)
	s.Add("muons", schema.ListOf(record()), [][]int{{30, -1}})
	padded, _ := padAll(t, s, 2, "")

	products := []int{2, 0, 1}
	r, b := padded.NewReader(products), events.NewBatch(padded.Schema(), products)
	defer r.Close()
	b.Reset(events.Range{End: 1})
	require.NoError(t, r.Read(b))
	eventstest.RequireEqual(t, []events.Column{
		eventstest.ColumnOf(schema.Of(schema.Bool, 2), []bool{true, false}),
		s.Columns[0],
		eventstest.ColumnOf(record(2), []any{[]float32{30, math.Float32frombits(0x7fc00000)}, []int{-1, 0}}),
	}, b.Columns)
}

func TestOnlyListsOfEqualLengthsShareAMask(t *testing.T) {
	list, one, two := schema.ListOf(schema.Of(schema.Int8)), []int{1}, []int{1, 2}
	s := eventstest.NewSource("t", 2)
	s.Add("jet_pt", list, one, two)
	s.Add("jet_truth_pt", list, two, one)
	s.Add("jet_eta", list, one, two)
	s.Add("el.pt", list, one, two)
	s.Add("el_valid", schema.Of(schema.Bool), true, true)
	s.Add("px", list, two, two).Counter = "n"
	s.Add("py", list, two, two).Counter = "n"
	_, collections := padAll(t, s, 1, "")
	assert.Equal(t, []shape.Collection{
		{Valid: "jet_pt_valid", Products: []string{"jet_pt", "jet_eta"}, Length: 1, CutOff: 1},
		{Valid: "jet_truth_pt_valid", Products: []string{"jet_truth_pt"}, Length: 1, CutOff: 1},
		{Valid: "el_valid~2", Products: []string{"el.pt"}, Length: 1, CutOff: 1},
		{Valid: "px_valid", Products: []string{"px", "py"}, Length: 1, CutOff: 2},
	}, collections)
}

func TestAListThatDisagreesWithItsCounterIsNoticed(t *testing.T) {
	list := schema.ListOf(schema.Of(schema.Int8))
	s := &stored{Source: eventstest.NewSource("t", 2), size: 5}
	s.Add("a", list, []int{1}, []int{1, 2}).Counter = "n"
	s.Add("b", list, []int{1, 2}, []int{1}).Counter = "n"
	padded, _ := padAll(t, s, 2, "")
	assert.Equal(t, [][2]int64{{0, 0}}, s.baskets(), "the survey reads the smallest list")
	for _, step := range []int64{1, 2} {
		_, err := eventstest.Load(padded, step)
		require.ErrorContains(t, err, `"a" and "b" share the counter "n", but their lengths differ`)
	}

	s.fail = func(products []int) error { return map[int]error{2: events.ErrStaleSchema}[len(products)] }
	_, err := eventstest.Load(padded, 2)
	require.ErrorIs(t, err, events.ErrStaleSchema, "the source gets to see both")
}

func TestBadPads(t *testing.T) {
	s := eventstest.NewSource("t", 0)
	for _, kind := range []schema.Kind{schema.Uint8, schema.Float32, schema.Bool, schema.String} {
		s.Add(kind.String(), schema.ListOf(schema.Of(kind)))
	}
	for want, pads := range map[string][]shape.Pad{
		`cannot pad "uint8": the fill value "-1" does not fit uint8`: {{Product: 0, Length: 1, Fill: "-1"}},
		`"0.5" does not fit uint8`:                                   {{Product: 0, Length: 1, Fill: "0.5"}},
		`"1e39" does not fit float32`:                                {{Product: 1, Length: 1, Fill: "1e39"}},
		`"2" does not fit bool`:                                      {{Product: 2, Length: 1, Fill: "2"}},
		`it is "list<string>"`:                                       {{Product: 3, Length: 1, Fill: ""}},
		"the length is 0":                                            {{Product: 0, Length: 0, Fill: ""}},
		"must be from 1 to 4194304":                                  {{Product: 1, Length: 1 << 30, Fill: ""}},
		"given twice":                                                {{Product: 0, Length: 1, Fill: ""}, {Product: 0, Length: 2, Fill: ""}},
	} {
		_, err := shape.NewPadding(s, pads)
		assert.ErrorContains(t, err, want)
	}
}

func TestConstants(t *testing.T) {
	s := eventstest.NewSource("t", 3)
	s.Add("x", schema.Of(schema.Int8), 1, 2, 3)
	for text, want := range map[string]struct {
		kind  schema.Kind
		value any
	}{
		"1": {schema.Int64, 1}, "-2": {schema.Int64, -2}, "18446744073709551615": {schema.Uint64, uint64(math.MaxUint64)},
		"1.0": {schema.Float64, 1}, "1e3": {schema.Float64, 1000}, "true": {schema.Bool, true}, "False": {schema.Bool, false},
		"t=t": {schema.String, "t=t"}, "'1'": {schema.String, "1"}, "2018_1": {schema.String, "2018_1"}, "": {schema.String, ""},
		"100000000000000000000.5": {schema.Float64, 1e20}, "2018-01-02": {schema.String, "2018-01-02"},
	} {
		labelled, err := shape.WithConstant(s, "label="+text)
		require.NoError(t, err)
		got, err := eventstest.Load(labelled, 2)
		require.NoError(t, err)
		eventstest.RequireEqual(t, append(s.Columns, eventstest.ColumnOf(schema.Of(want.kind), want.value, want.value, want.value)), got.Columns)
	}
	for setting, want := range map[string]string{
		"x=1": `there is a product named "x" already`, "label": "name=value", "=1": "name=value",
		"a=18446744073709551616": "does not fit", "a=-9223372036854775809": "does not fit", "a=1e999": "does not fit",
	} {
		_, err := shape.WithConstant(s, setting)
		assert.ErrorContains(t, err, want)
	}
}
