package expr_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/schema"
)

var three = events.Range{End: 3}

func example() *eventstest.Source {
	f32, i32, text := schema.Of(schema.Float32), schema.Of(schema.Int32), schema.Of(schema.String)
	s := eventstest.NewSource("Events", 3)
	s.Add("nJet", schema.Of(schema.Uint32), 0, 1, 3)
	s.Add("Jet_pt", schema.ListOf(f32), []int{}, []int{20}, []int{50, 40, 10})
	s.Add("Jet_eta", schema.ListOf(f32), []int{}, []float64{2.1}, []float64{-3, 1, 0})
	s.Add("Jet_id", schema.ListOf(schema.Of(schema.Uint8)), []int{}, []int{6}, []int{1, 2, 4})
	s.Add("Muon_jetIdx", schema.ListOf(i32), []int{-1}, []int{}, []int{1, -1})
	s.Add("event", schema.Of(schema.Uint64), 1<<53, 1<<53+1, uint64(math.MaxUint64))
	s.Add("x", schema.Of(schema.Float64), 2.1, math.NaN(), -7)
	s.Add("cov", schema.Of(schema.Int16, 2, 2), []int{1, 2, 3, 4}, []int{5, 6, 7, 8}, []int{0, 0, 0, 1})
	s.Add("paths", schema.ListOf(text), []string{"mu", "e"}, []string{}, []string{""})
	track := schema.RecordOf("", schema.Field{Name: "pt", Type: f32}, schema.Field{Name: "n hits", Type: i32})
	s.Add("tracks__RECO.", schema.RecordOf("", schema.Field{Name: "obj", Type: schema.ListOf(track)}),
		[]any{[][]int{{5, 1}, {9, 2}}}, []any{[]any{}}, []any{[][]int{{7, 3}}})
	for i, name := range []string{"type", "a.b", "odd `[name]`", "x", "µ"} {
		s.Add(name, i32, i, i, -1)
	}
	s.Add("short", i32, 1)
	s.Add("raw", schema.OpaqueBecause("no streamer"), "", "", "")
	return s
}

func verdicts(s *eventstest.Source, text string) (string, error) {
	c, err := expr.NewCondition(text, s.Tree)
	if err != nil {
		return "", err
	}
	passes := make([]byte, 3)
	err = c.Test(passes, rows(s, c.Expression, three), three)
	return fmt.Sprint(passes[0], passes[1], passes[2]), err
}

func numbers(s *eventstest.Source, text string) ([]float64, error) {
	q, err := expr.NewQuantity(text, s.Tree)
	if err != nil {
		return nil, err
	}
	return q.Append(nil, rows(s, q.Expression, three), three)
}

func TestCuts(t *testing.T) {
	for text, want := range map[string]string{
		"nJet >= 2 && any(abs(Jet_eta) < 2.1)":                "0 0 1",
		"Jet_pt[0] > 0":                                       "0 1 1",
		"!(Jet_pt[0] > 30)":                                   "0 1 0",
		"nJet == 0 || Jet_pt[0] > 30":                         "1 0 1",
		"Jet_pt[0] > 30 || nJet == 0":                         "0 0 1",
		"not (nJet > 1 and Jet_pt[1] > 30)":                   "1 1 0",
		"not nJet + 1 > 1 or\n\tnot not nJet == 3":            "1 0 1",
		"(nJet > 0) & (nJet < 3) | (x > 0)":                   "1 1 0",
		"max(Jet_pt) < 30":                                    "0 1 0",
		"all(Jet_pt < 30)":                                    "1 1 0",
		"any(Jet_eta == 2.1) && all(Jet_eta >= 2 * 1.05)":     "0 1 0",
		"any(Jet_eta == x)":                                   "0 0 0",
		"any(Jet_eta<-2.1) and 1--1 == 2":                     "0 0 1",
		"any(Jet_id & 2 != 0) && any(Jet_id >> 2 & 1 == 1)":   "0 1 1",
		"!any(Muon_jetIdx >= 0 && Jet_pt[Muon_jetIdx] > 30)":  "1 1 0",
		"nJet == 9 && any(Jet_pt > Muon_jetIdx)":              "0 0 0",
		"event == 9007199254740993":                           "0 1 0",
		"event > 9007199254740992.0 && event < 1.9e19":        "0 1 1",
		"event - 1 == 0xfffffffffffffffe && event > -1":       "0 0 1",
		"event == 2**53 + 1":                                  "0 1 0",
		"nJet - 1 < 0":                                        "1 0 0",
		"x != x && isnan(x) && !isfinite(x) && isinf(1/0)":    "0 1 0",
		"any(paths == 'mu') || any(\"\" == paths)":            "1 0 1",
		"paths[0] != 'mu'":                                    "0 0 1",
		"len(tracks__RECO.obj) == 1":                          "0 0 1",
		"`tracks__RECO.`.obj[-1].pt == 9":                     "1 0 0",
		"tracks__RECO.obj[tracks__RECO.obj.pt > 6][0].pt < 8": "0 0 1",
		"sum(tracks__RECO.obj.`n hits`) == 3":                 "1 0 1",
		"type + a.b + `odd ``[name]``` + `x~2` + µ == 10":     "1 1 0",
		"cov[1][0] == 7 || sum(sum(cov)) == 1":                "0 1 1",
		"true":                                                "1 1 1",
		strings.Repeat("nJet == 7 || ", 4000) + "nJet == 1":   "0 1 0",
	} {
		got, err := verdicts(example(), text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestQuantities(t *testing.T) {
	for text, want := range map[string][]float64{
		"Jet_pt":                   {20, 50, 40, 10},
		"Jet_pt[Jet_eta < 2] / 10": {5, 4, 1},
		"Jet_pt - Jet_pt[1]":       {10, 0, -30},
		"sum(Jet_pt)":              {0, 20, 100},
		"sum(Jet_pt > 15)":         {0, 1, 2},
		"max(cov)":                 {2, 4, 6, 8, 0, 1},
		"min(nJet, 2)":             {0, 1, 2},
		"sqrt(Jet_pt[2])":          {float64(float32(math.Sqrt(10)))},
		"Jet_eta[0] * Jet_id[0]":   {float64(float32(2.1) * float32(6)), -3},
		"Jet_eta[0] * (nJet * 6)":  {float64(float32(2.1)) * 6, -54},
	} {
		got, err := numbers(example(), text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for text, want := range map[string]float64{
		"1/2": 0.5, "-2**2": -4, "2*3**2*2": 36, "(2*3)**2": 36, "2**-1": 0.5, "18/3**2": 2, "pow(4, .5)": 2, "pow(3, 3) % 2": 1,
		"-7 % 3": 2, "7 % -3": -2, "-7.5 % 2": 0.5, "~5": -6, "1 << 2 | 1": 5, "+0b11": 3, "abs(-3)": 3, "round(2.5)": 2,
		"hypot(3, 4)": 5, "atan2(0, -1) / pi": 1, "log10(100)": 2, "floor(-.5)": -1, "True + true": 2,
	} {
		got, err := numbers(example(), text)
		require.NoError(t, err, text)
		assert.Equal(t, []float64{want, want, want}, got, text)
	}
	_, err := numbers(example(), "paths")
	assert.EqualError(t, err, "the expression must give numbers, and it is a list of strings")
}

var mistakes = map[string]string{
	"µ > 0 && any(Jet_ptt > 3)":     `character 14: there is no product "Jet_ptt"; did you mean Jet_pt`,
	"tracks_RECO.obj":               "did you mean `tracks__RECO.`?",
	"tracks__RECO.obj[0].ptt":       `character 21: there is no member "ptt"; did you mean pt?`,
	"nJet.pt":                       `an integer has no member "pt"`,
	"sqr(x) > 1":                    `there is no function "sqr"; did you mean sqrt`,
	"Jet_pt > 30":                   "a list of booleans; use any() or all(), as in any(…)",
	"cov":                           "any(any(… > 0))",
	"nJet":                          "an integer; compare it",
	"nJet && x > 0":                 "character 6: && takes booleans, not an integer; compare it",
	"any(Jet_id & 2)":               "any takes booleans",
	"x & 1 == 0":                    "& takes integers, not a float",
	"paths[0] < 'a'":                "< takes numbers, not a string",
	"paths[0] == 1":                 "a string cannot be compared with an integer",
	"-paths":                        "- takes numbers",
	"sum(x)":                        "sum takes a list, not a float",
	"len()":                         "len takes one argument",
	"hypot(x)":                      "hypot takes two arguments",
	"min(1, 2, 3)":                  "min takes one list or two numbers",
	"x[0]":                          "a float cannot be indexed",
	"Jet_pt[x]":                     "a list of floats cannot be indexed by a float",
	"Jet_pt[:2]":                    `character 7: unexpected "[:2]"`,
	"1 < nJet < 3":                  "cannot be chained",
	"nJet > 1 & x > 3":              "cannot be chained",
	"event & 1 << 3 != 0":           "whether & or << comes first",
	"2**3**2":                       "which ** comes first",
	"x^2 > 1":                       "a power is **",
	"nJet = 2":                      "equality is ==",
	"nJet > 4 // 2":                 `character 10: unexpected "// 2"`,
	"nJet > 010":                    "cannot start with 0",
	"x > 1e999":                     "is not a number",
	"event < 18446744073709551616":  "more than 64 bits",
	"paths[0] == 'mu":               "the quote is not closed",
	"`a`b":                          "whole name",
	"(nJet > 1":                     "character 10: the expression ends too soon",
	"":                              "ends too soon",
	"short > 0":                     `"short" has 1 entries, but its tree has 3`,
	"raw == ''":                     "could not be decoded",
	"any(Jet_pt > Muon_jetIdx)":     "entry 0: character 12: a list of 0 meets a list of 1",
	"event + 1 > 0":                 "entry 2: character 7: the result of + has more than 64 bits",
	"any(Jet_id % (nJet - 3) == 0)": "entry 2: character 12: % by zero",
}

func TestMistakes(t *testing.T) {
	for text, want := range mistakes {
		_, err := verdicts(example(), text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestLimits(t *testing.T) {
	_, err := verdicts(example(), strings.Repeat("!", 65)+"true")
	require.ErrorContains(t, err, "nested more than 64 deep")
	_, err = verdicts(example(), strings.Repeat(" ", 64<<10)+"true")
	require.ErrorContains(t, err, "the limit is 65536")
}

func TestExpressionSaysWhatItReads(t *testing.T) {
	c, err := expr.NewCondition("any(tracks__RECO.obj.pt > nJet) && nJet > 0", example().Tree)
	require.NoError(t, err)
	assert.Equal(t, []int{9, 0}, c.Products)
	assert.Equal(t, events.Parts{0: {}, 9: {0: {0: {0: {}}}}}, c.Parts)
}

func TestNothingIsAllocatedForEachEvent(t *testing.T) {
	const entries = 20000
	s, all := eventstest.NewSource("Events", entries), events.Range{End: entries}
	s.Add("pt", schema.ListOf(schema.Of(schema.Float32)), slices.Repeat([]any{[]int{1, 50, 7}, []int{}}, entries/2)...)
	c, err := expr.NewCondition("len(pt) == 0 || pt[pt > 5][0] > sum(pt) / 2", s.Tree)
	require.NoError(t, err)
	passes, columns := make([]byte, entries), rows(s, c.Expression, all)
	assert.Less(t, testing.AllocsPerRun(3, func() { err = c.Test(passes, columns, all) }), 100.0)
	require.NoError(t, err)
	assert.NotContains(t, passes, byte(0))
}

func FuzzExpression(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	f.Add("not nJet**2 > 1 or any(tracks__RECO.obj[Muon_jetIdx].pt<-sum(cov[0]) && paths[-1] == 'mu')")
	s := example()
	f.Fuzz(func(t *testing.T, text string) {
		values, err := numbers(s, text)
		if passes, cutErr := verdicts(s, text); cutErr == nil {
			require.NoError(t, err)
			require.Equal(t, strings.Count(passes, "1"), strings.Count(fmt.Sprint(values), "1"))
		}
	})
}
