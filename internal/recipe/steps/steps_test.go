package steps_test

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/recipe/steps"
	"example.org/root2h5/schema"
)

var (
	f32  = schema.Of(schema.Float32)
	f64  = schema.Of(schema.Float64)
	i32  = schema.Of(schema.Int32)
	list = schema.ListOf
)

type result struct {
	plan        *steps.Plan
	measurement *steps.Measurement
	view        events.Source
	// values has each product as text.
	values map[string]string
}

// run takes a source through some steps as a job does. A Mask step drops every third row, from row 1 on.
func run(t *testing.T, source events.Source, list ...steps.Step) (*result, error) {
	plan, err := steps.Check(source.Schema(), list, steps.Options{Total: func(string) (float64, error) { return 8, nil }})
	if err != nil {
		return nil, err
	}
	require.NoError(t, plan.Tree.Validate())
	measured, err := plan.Measure(t.Context(), source, events.All, steps.MeasureOptions{
		Batch: batch.Options{Events: 7},
		Mask: func(_ int, before events.Source) (*shape.Mask, error) {
			var mask shape.MaskBuilder
			for row := range before.Schema().Entries {
				mask.Append(row%3 != 1)
			}
			return mask.Mask(), nil
		},
	})
	if err != nil {
		return nil, err
	}
	r := &result{plan: plan}
	var sent bytes.Buffer
	require.NoError(t, gob.NewEncoder(&sent).Encode(measured))
	require.NoError(t, gob.NewDecoder(&sent).Decode(&r.measurement))
	var outputs []int
	for i := range plan.Tree.Products {
		outputs = append(outputs, i)
	}
	r.view, err = plan.Apply(source, r.measurement, append(outputs, steps.SourceEntry))
	require.NoError(t, err)
	r.values, err = load(t, r.view)
	return r, err
}

func load(t *testing.T, source events.Source) (map[string]string, error) {
	if err := batch.Scan(t.Context(), batch.Options{}, func([]*events.Batch) error { return nil }, source); err != nil {
		return nil, err
	}
	loaded, err := eventstest.Load(source, 5)
	require.NoError(t, err)
	values := map[string]string{}
	for i, p := range loaded.Tree.Products {
		eventstest.RequireWellFormed(t, &loaded.Columns[i], p.Entries)
		values[p.Name] = text(valuesOf(&loaded.Columns[i], 0, p.Entries))
	}
	return values, nil
}

func valuesOf(c *events.Column, start, end int64) (values []any) {
	for row := int(start); row < int(end); row++ {
		var inner []any
		switch {
		case c.Type.Kind == schema.List:
			values = append(values, valuesOf(c.Items(), c.Offset(row), c.Ends[row]))
		case c.Type.Kind == schema.String:
			values = append(values, string(c.Bytes(row)))
		case c.Type.Kind == schema.Record:
			for i := range c.Children {
				inner = append(inner, valuesOf(&c.Children[i], int64(row), int64(row+1))...)
			}
			values = append(values, inner)
		case len(c.Type.Dims) > 0:
			for i := range c.Type.Count() {
				inner = append(inner, c.Float(row*c.Type.Count()+i))
			}
			values = append(values, inner)
		default:
			values = append(values, c.Float(row))
		}
	}
	return values
}

func text(values any) string { return fmt.Sprintf("%.5v", values) }

func recipe(lines ...string) (list []steps.Step) {
	for _, line := range lines {
		kind, text, _ := strings.Cut(line, " ")
		list = append(list, steps.Step{Kind: steps.Kind(kind), Text: text})
	}
	return list
}

func field(name string, t *schema.Type) schema.Field { return schema.Field{Name: name, Type: t} }

// example has a collection of each kind.
func example() *eventstest.Source {
	s := eventstest.NewSource("Events", 2)
	s.Add("run", i32, 1, 2)
	s.Add("luminosityBlock", i32, 5, 5)
	s.Add("nJet", i32, 3, 0)
	none := []int{}
	s.Add("Jet_pt", list(f32), []int{10, 50, 40}, none).Counter = "nJet"
	s.Add("Jet_eta", list(f32), []int{0, 0, 1}, none).Counter = "nJet"
	s.Add("Jet_phi", list(f32), []int{3, -3, 0}, none).Counter = "nJet"
	s.Add("Muon_jetIdx", list(i32), []int{0, 2, -1}, []int{-1})
	s.Add("FatJetPFCands_jetIdx", list(i32), []int{0}, none)
	s.Add("FatJet_pt", list(f32), []int{9}, none)
	s.Add("Tau_lostIdx", list(i32), none, none)
	s.Add("half", schema.Of(schema.Uint16), 0xc100, 1)

	track := schema.RecordOf("Track", field("PT", f32), field("name", schema.Of(schema.String)), field("cov", schema.Of(schema.Int8, 2)))
	tracks := []any{[]any{1, "a", []int{1, 2}}, []any{2, "b", []int{3, 4}}}
	s.Add("Track", schema.WithCompanions(list(track), field("extra", i32)), []any{tracks, 7}, []any{none, 8})
	s.Add("Track_size", i32, 2, 0)
	s.Add("tracks__RECO.", schema.RecordOf("", field("present", i32), field("obj", list(track))), []any{1, tracks}, []any{1, none})

	momentum := schema.RecordOf("", field("x", f32), field("y", f32), field("z", f32))
	s.Add("Particles", list(schema.RecordOf("", field("momentum", momentum), field("mass", f32))),
		[]any{[]any{[]int{3, 0, 0}, 4}, []any{[]int{-3, 0, 0}, 4}}, []any{[]any{[]int{3, 4, 0}, 1}})

	s.Add("AnalysisJets", list(schema.RecordOf("")), []any{none, none}, none)
	s.Add("AnalysisJetsAuxDyn.pt", list(f32), []int{1, 2}, none)
	s.Add("AnalysisJetsAuxDyn.m", list(f32), []int{3, 4}, none)
	s.Add("nMuon_jetIdx", i32, 3, 1)
	return s
}

func TestSteps(t *testing.T) {
	for want, lines := range map[string][]string{
		"Muon_jetIdx [[-1 1 -1] [-1]]":         {"select Jet where Jet_pt > 30"},
		"Muon_jetIdx [[2 1 -1] [-1]]":          {"sort Jet by -Jet.pt"},
		"nJet [1 0]":                           {"define Jet = Jet[Jet_eta > 0]"},
		"Jet_a [[40] []]":                      {"define a = Jet_pt", "define Jet_a = a", "select Jet where Jet_eta > 0"},
		"Jet_hard [[50 40] []]":                {"define Jet_hard = Jet_pt[Jet_pt > 30]", "select Jet where false"},
		"Jet_position [1 2]":                   {"rows Jet", "cut Jet.pt > 30"},
		"x [10 40]":                            {"rows Jet", "define x = sum(Muon_jetIdx[Muon_jetIdx == Jet_position] * 0 + Jet_pt)", "cut x > 0"},
		"Track [[[[2 b [3 4]]] 7] [[] 8]]":     {"select Track where Track.PT > 1"},
		"Track_size [1 0]":                     {"select Track where Track.PT > 1"},
		"Track [[1 a [1 2] 7] [2 b [3 4] 7]]":  {"rows Track"},
		"Track_x [4 2]":                        {"define Track_x = 2 * Track.PT", "sort Track by -Track.x", "rows Track"},
		"T_cov [[3 4]]":                        {"cut len(Track) > 0", "define T = Track[-1]"},
		"tracks__RECO. [[1 [2 b [3 4]]]]":      {"rows tracks__RECO.obj", "cut tracks__RECO.obj.name in ['b', 'c']"},
		"AnalysisJetsAuxDyn.m [[4 3] []]":      {"sort AnalysisJets by -AnalysisJets.pt"},
		"AnalysisJets [[[]] []]":               {"select AnalysisJetsAuxDyn where AnalysisJetsAuxDyn.m > 3"},
		"x [10]":                               {"cut len(Particles) > 1", "define x = mass(Particles[0], Particles[1])"},
		"x [[3 3] [5]]":                        {"define x = pt(Particles)"},
		"x [[0 0.28319 3.1623] []]":            {"define x = where(nJet > 0, deltaR(Jet, Jet[0]), 0)"},
		"x [[0.14159 0.14159 1] []]":           {"define x = minDeltaR(Jet, Particles)"},
		"x [[+Inf +Inf +Inf] []]":              {"define x = minDeltaR(Jet, Jet[Jet_pt < 0])"},
		"x [[-0.28319 0 3] []]":                {"define x = deltaPhi(Jet_phi, -3)"},
		"x [[50 -1 10] [-1]]":                  {"define x = where(Muon_jetIdx + 1 < nJet, Jet_pt[Muon_jetIdx + 1], -1)"},
		"x [20]":                               {"cut nJet > 0", "define x = 20 * argmax(Jet_pt) + argmin(Jet_eta)"},
		"x [[-1 0 1 2] [-1]]":                  {"define x = range(-1, nJet)"},
		"x [-2.5 5.9605e-08]":                  {"define x = float16(half)"},
		"x [0.125 0.25]":                       {"define x = run / total(Runs.genEventSumw)"},
		"x [[-2 -12 -10] []]":                  {"define x = int8(Jet_pt / -4)"},
		"x [mu mu]":                            {"define x = 'mu'"},
		"source_entry [1]":                     {"cut run not in [1, 3.5]"},
		"x [[[1 2] [3 4]] []]":                 {"define x = Track.cov[Track.cov > 0]"},
		"FatJetPFCands_jetIdx [[0] []]":        {"select Jet where false"},
		"FatJetPFCands_jetIdx [[-1] []]":       {"select FatJet where false"},
		"Muon_jetIdx [-1 1 -1 -1]":             {"rows Muon", "select Jet where Jet_pt > 30"},
		"Particles_position [0 1 0 1 0 1]":     {"rows Jet", "rows Particles"},
		"Particles_position [0 1 0 1]":         {"rows Jet", "mask", "rows Particles"},
		"Lead_pt [50]":                         {"cut nJet > 0", "define Lead = Jet[argmax(Jet_pt)]", "cut deltaR(Lead, Jet[0]) < 1"},
		"x [[1 2] []]":                         {"define x = tracks__RECO.obj.PT"},
		"x [[0 0 1] []]":                       {"define x = bool(Jet_eta)"},
		"AnalysisJetsAuxDyn.pt [1 2]":          {"rows AnalysisJets"},
		"Muon_jetIdx [[0 2 -1] [0 2 -1] [-1]]": {"rows Particles"},
	} {
		got, err := run(t, example(), recipe(lines...)...)
		require.NoError(t, err, lines)
		name, values, _ := strings.Cut(want, " ")
		assert.Equal(t, values, got.values[name], lines)
	}
}

func TestDefinedTypes(t *testing.T) {
	for value, want := range map[string]string{
		"Jet_pt * 2": "list<float32>", "where(run > 1, 1, 2)": "int64", "uint8(run)": "uint8", "run > 1": "bool", "1.0": "float64",
		"Muon_jetIdx[0]": "int32", "where(run > 1, run, nJet)": "int32", "Track.cov": "list<int8[2]>", "pt(Jet)": "list<float32>",
	} {
		plan, err := steps.Check(example().Tree, recipe("define x = "+value), steps.Options{})
		require.NoError(t, err, value)
		assert.Equal(t, want, plan.Tree.Products[len(plan.Tree.Products)-1].Type.String(), value)
	}
}

var mistakes = map[string]string{
	"define x = Jet_pt[0]":            "step 2: entry 1: character 11: a list of 0 has no item 0",
	"define x = max(Jet_pt)":          "entry 1: character 5: an empty list has no max",
	"define x = uint8(-run)":          "entry 0: character 5: the number does not fit uint8",
	"define x = 1 << 63":              "does not fit int64",
	"define x = range(1 << 40)":       "more than 65536 items",
	"define x == 1":                   `character 3: want a name and then "="`,
	"define x = mass(run)":            "mass takes records with pt, eta and phi",
	"define x = total(run)":           "as in total(Runs.genEventSumw)",
	"define x = run in [nJet]":        "only constants",
	"select Jet where Jet_ptt > 1":    `character 11: there is no product "Jet_ptt"; did you mean Jet_pt`,
	"select Jet where FatJet_pt > 1":  "entry 0: character 11: a list of 3 meets a list of 1",
	"select Jet by Jet_pt":            `want a name and then "where"`,
	"select Muon where Jet_pt[0] > 1": "entry 1",
	"sort Jet by Track.cov":           "one value for each item",
	"sort Tau by 1":                   `entry 0: "Tau_x" has 3 items, but its collection Tau has 0`,
	"rows run":                        "this is an integer, not the name of a collection",
	"shuffle 1":                       `there is no step "shuffle"`,
}

func TestMistakes(t *testing.T) {
	for line, want := range mistakes {
		_, err := run(t, example(), recipe("define Tau_x = Jet_pt", line)...)
		require.ErrorContains(t, err, want, line)
		mistake, ok := errors.AsType[*steps.Error](err)
		require.True(t, ok, line)
		assert.Equal(t, 1, mistake.Step, line)
	}
	_, err := run(t, example(), recipe("cut run >")...)
	place, ok := errors.AsType[*expr.PositionError](err)
	require.True(t, ok)
	assert.Equal(t, 6, place.Character)
}

func TestPlanSaysWhatItReadsAndRenumbers(t *testing.T) {
	list := recipe("cut run > 0", "select Jet where Jet_eta > 0", "define w = total(Runs.b) / total(Runs.a)")
	got, err := run(t, example(), list...)
	require.NoError(t, err)
	assert.Equal(t, []steps.Index{{Step: 1, Product: "Muon_jetIdx", Renumbered: true}, {Step: 1, Product: "Tau_lostIdx"}}, got.plan.Indices)
	assert.Equal(t, []int{0}, got.plan.Measured())
	assert.Equal(t, []int{4, 5}, got.plan.Needs([]int{5, steps.SourceEntry}))
	assert.Equal(t, 5, got.plan.Origin(5))
	assert.Equal(t, []string{"Runs.a", "Runs.b"}, steps.Totals(list))
}

func TestLumiMask(t *testing.T) {
	for want, lumis := range map[string][]steps.LumiRange{
		"[]":    {{1, 1, 4}, {1, 6, math.MaxUint32}},
		"[1]":   {{1, 5, 5}},
		"[1 2]": {{2, 2, 3}, {2, 1, 9}, {1, 5, 7}},
	} {
		got, err := run(t, example(), steps.Step{Kind: steps.LumiMask, Lumis: lumis})
		require.NoError(t, err)
		assert.Equal(t, want, got.values["run"])
	}
}

func TestMembersAreKeptAndPaddedAfterSteps(t *testing.T) {
	got, err := run(t, example(), recipe("sort Track by -Track.PT", "select tracks__RECO.obj where tracks__RECO.obj.PT > 1")...)
	require.NoError(t, err)
	const track, edm = 11, 13
	products := got.view.Schema().Products
	kept := shape.KeepMembers(got.view, map[int][]string{
		track: shape.MatchMembers(&products[track], func(name string) bool { return name == "Track.PT" }),
		edm:   shape.MatchMembers(&products[edm], func(name string) bool { return name == "tracks__RECO.obj" }),
	})
	assert.Equal(t, []string{"tracks__RECO.obj.PT", "tracks__RECO.obj.cov"}, shape.MembersToPad(&products[edm]))
	padding, err := shape.NewPadding(kept, []shape.Pad{
		{Product: track, Length: 1}, {Product: edm, Length: 2, Fill: "9", Members: []string{"tracks__RECO.obj.PT"}},
	})
	require.NoError(t, err)
	require.False(t, padding.NeedsSurvey())
	collections := padding.Collections()
	padded := padding.ApplyCounting(collections)

	sink := &groupSink{}
	bundled, splitter := shape.Bundle(padded, sink, [][]int{{track, edm, 3}})
	require.NoError(t, batch.Copy(t.Context(), splitter, bundled, batch.Options{Threads: 1}))
	assert.ElementsMatch(t, padded.Schema().Groups(), sink.groups)
	assert.EqualValues(t, 1, collections[0].CutOff)

	values, err := load(t, padded)
	require.NoError(t, err)
	assert.Equal(t, "[[[2]] [[NaN]]]", values["Track"])
	assert.Equal(t, "[[[[2 9] [b] [[3 4]]]] [[[9 9] [] []]]]", values["tracks__RECO."])
	assert.Equal(t, "[[1 0] [0 0]]", values["tracks_valid"])
}

// groupSink notes the products of each batch.
type groupSink struct {
	events.Sink
	groups [][]int
}

func (s *groupSink) Append(b *events.Batch) (func() error, error) {
	s.groups = append(s.groups, b.Products)
	return func() error { return nil }, nil
}

func FuzzSteps(f *testing.F) {
	for line := range mistakes {
		f.Add("rows Particles", line)
	}
	f.Add("define T = Track[Track.PT > 1]", "sort T by minDeltaR(Jet[0], Jet) * where(T.cov[0][0] in [1], T_PT, 2)")
	f.Fuzz(func(t *testing.T, first, second string) {
		if _, err := run(t, example(), recipe(first, second)...); err != nil {
			require.ErrorAs(t, err, new(*steps.Error))
		}
	})
}
