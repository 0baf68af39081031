package root2h5_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

func requireAbsent[T any](t *testing.T, source events.Source, want ...string) {
	absent, err := root2h5.Absent[T](t.Context(), source)
	require.NoError(t, err)
	require.Equal(t, want, absent)
}

func TestOptionalFieldsAtAnyDepth(t *testing.T) {
	type oldHit struct{ ID int32 }
	type oldEvent struct {
		Run   int32
		Muons []struct{ Pt float32 }
		Taus  []oldHit
		Best  *oldHit
		ByID  map[int32]oldHit
	}
	type hit struct {
		ID   int32
		Time float32 `root2h5:"t,optional"`
	}
	type muon struct {
		Pt   float32
		Hits []hit `root2h5:",optional"`
	}
	type Later struct{ Weight float64 }
	type tau struct {
		Mode int8 `root2h5:",optional"`
	}
	type event struct {
		Later `root2h5:",optional"`
		Run   int32 `root2h5:",optional"`
		Muons []muon
		Taus  []tau
		Best  *hit
		ByID  map[int32]hit
		Jets  []muon `root2h5:",optional" groot:"jets[n]"`
	}
	old := []oldEvent{{7, []struct{ Pt float32 }{{1.5}}, []oldHit{{1}, {2}}, &oldHit{3}, map[int32]oldHit{4: {5}}}, {Run: 8}}
	want := []event{{Run: 7, Muons: []muon{{Pt: 1.5}}, Taus: make([]tau, 2), Best: &hit{ID: 3}, ByID: map[int32]hit{4: {ID: 5}}}, {Run: 8}}
	for _, l := range []layout.Layout{layout.Columns, layout.Products} {
		file := stored(t, old, root2h5.Layout(l))
		requireEvents(t, want, file)
		requireAbsent[event](t, file, "Later.Weight", "Muons.Hits", "Taus.Mode", "Best.Time", "ByID.Value.Time", "Jets")
		requireEvents(t, make([]tau, 2), file)
	}

	want[0].Weight = 2
	want[0].Best.Time = 9
	requireEvents(t, want, stored(t, want))
	requireAbsent[event](t, stored(t, want))
	requireUnfit[struct {
		Run string `root2h5:",optional"`
	}](t, stored(t, old), "cannot hold the stored int32")
}

func TestOptionalFieldReadsAValueThatSomeEntriesLack(t *testing.T) {
	type event struct {
		Y    int32   `root2h5:",optional"`
		List []int32 `root2h5:",optional"`
	}
	number := schema.Of(schema.Int32)
	source := eventstest.NewSource("Events", 2)
	source.Add("Y", schema.OptionalOf(number), []int{}, []int{5})
	source.Add("List", schema.OptionalOf(schema.ListOf(number)), [][]int{{1, 2}}, []int{})
	requireEvents(t, []event{{List: []int32{1, 2}}, {Y: 5}}, source)
	requireAbsent[event](t, source)
	requireUnfit[struct{ Y int32 }](t, source, "cannot hold the stored list<int32>")

	item := schema.RecordOf("Hit", schema.Field{Name: "a", Type: number})
	late := eventstest.NewSource("Events", 0)
	late.Add("Hits", schema.WithCompanions(schema.ListOf(item), schema.Field{Name: "B", Type: schema.OptionalOf(number)}))
	requireUnfit[struct {
		Hits []struct {
			B int32 `root2h5:",optional"`
		}
	}](t, late, `only some entries have the member "B"`)
}

func TestCollectionsOfNanoAOD(t *testing.T) {
	type jet struct {
		Pt    float64
		Eta   float32 `root2h5:"eta"`
		Newer float32 `root2h5:",optional"`
	}
	type event struct {
		Jets []jet
		Same []struct{ Pt float32 } `root2h5:"Jet"`
		Pt   []float32              `root2h5:"Jet_pt"`
		Eta  []float32              `root2h5:"Jet_eta"`
		Taus []jet                  `root2h5:"BoostedTau,optional"`
	}
	tree := rootTree(t, "nano", "Events")
	jets := 0
	check := func(_ int, e *event) {
		require.Len(t, e.Jets, len(e.Pt))
		for i, pt := range e.Pt {
			assert.Equal(t, jet{Pt: float64(pt), Eta: e.Eta[i]}, e.Jets[i])
			assert.Equal(t, math.Float32bits(pt), math.Float32bits(e.Same[i].Pt))
			jets++
		}
	}
	each(t, tree, 100, check)
	for i, e := range readAll[event](t, tree) {
		check(i, e)
	}
	assert.Greater(t, jets, 100)
	requireAbsent[event](t, tree, "Jets.Newer", "Taus")
	requireUnfit[struct{ Jets []struct{ Ptt float32 } }](t, tree, `no product "Jet_Ptt"; did you mean Jet_pt`)
	requireUnfit[struct{ Jets []struct{ Pt string } }](t, tree, `product "Jet_pt": field event.Jets.Pt: Go's string cannot hold`)
}

func TestCollectionRules(t *testing.T) {
	type flat struct {
		A     []int8 `root2h5:"Mu_a"`
		B     []int8 `root2h5:"Mu_b"`
		Lower []int8 `root2h5:"Mu_id"`
		Upper []int8 `root2h5:"Mu_ID"`
		Count int8   `root2h5:"Mu_n"`
		MET   int8   `root2h5:"MET_pt"`
	}
	file := stored(t, []flat{{A: []int8{1}, B: []int8{2}, Upper: []int8{3}, MET: 4}, {A: []int8{5, 6}, B: []int8{7}}})
	type unknown struct {
		X int8 `root2h5:",optional"`
	}
	type event struct {
		Mu  []unknown
		MET struct{ Pt int8 }
	}
	requireEvents(t, []event{{make([]unknown, 1), struct{ Pt int8 }{4}}, {Mu: make([]unknown, 2)}}, file)
	requireUnfit[struct{ Mus []struct{ Id int8 } }](t, file, `it could be "Mu_id" or "Mu_ID"`) //nolint:revive // Id equals neither
	requireUnfit[struct{ Mus []struct{ N int8 } }](t, file, `product "Mu_n"`)

	n, err := loop[struct{ Mus []struct{ A, B int8 } }](t.Context(), file)
	require.EqualError(t, err, `entry 1: field event.Mus: the lists "Mu_a" and "Mu_b" have different lengths`)
	assert.Equal(t, 1, n)
}

func TestTimes(t *testing.T) {
	type stamp time.Time
	type event struct {
		time.Time
		Log  []struct{ At stamp }
		Pair [2]time.Time
	}
	at := time.Date(2018, 7, 4, 9, 0, 0, 1, time.UTC)
	before := time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)
	all := []event{{at, []struct{ At stamp }{{stamp(before)}}, [2]time.Time{1: time.Unix(0, 0).UTC()}}, {}}
	requireEvents(t, all, stored(t, all))

	file := stored(t, []event{{Time: at.In(time.FixedZone("CERN", 7200))}, {}})
	requireEvents(t, []event{{Time: at}, {}}, file)
	nanoseconds, _, err := root2h5.Column[int64](t.Context(), file, "Time")
	require.NoError(t, err)
	assert.Equal(t, []int64{1530694800_000000001, math.MinInt64}, nanoseconds)
	assert.Equal(t, schema.TimeUnits, file.Schema().Products[0].Attributes["units"])

	_, err = writeImage([]event{{Time: at.AddDate(300, 0, 0)}})
	require.ErrorContains(t, err, "field event.Time: the time 2318-07-04")
	_, err = writeImage([]struct{ M map[time.Time]int }{{}})
	require.ErrorContains(t, err, "hold pointers or times")
	requireUnfit[struct{ X time.Time }](t, stored(t, []struct{ X int32 }{{}}), "cannot hold the stored int32")
}
