package shape_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/schema"
)

func TestFormulasAreNotTakenForText(t *testing.T) {
	source := eventstest.NewSource("t", 1)
	source.Add("MET_pt", schema.Of(schema.Float32), 1)
	source.Add("nJet", schema.Of(schema.Int32), 1)
	for want, texts := range map[string]string{
		"looks like a formula": "sum(Jet_pt);831.76/1e6;1e-3/2;2*pi;10^3;1 - 0.5;5-3;(1+2)/3;Jet_pt[0];a+b;MET_pt/1000;" +
			"MET_pt-nJet;-MET_pt;Met_pt + 1;nJet>=2;nJet%2;x==1",
		"not a decimal number": "1,5;1,000.5;1 000;1_000_000;0x;0x1F;1.5e;1e-;1.5f;1e3f;1.0d3;5%;−1.5",
	} {
		for text := range strings.SplitSeq(texts, ";") {
			require.ErrorContains(t, shape.CheckSetting("v="+text, source.Tree), want, text)
			require.NoError(t, shape.CheckSetting(`v="`+text+`"`, source.Tree))

			for _, setting := range []string{`v="` + text + `"`, "v=" + text} { // a record may hold the second
				view, err := shape.WithConstant(source, setting)
				require.NoError(t, err)
				got, err := eventstest.Load(view, 1)
				require.NoError(t, err)
				eventstest.RequireEqual(t, []events.Column{eventstest.ColumnOf(schema.Of(schema.String), text)}, got.Columns[2:])
			}
		}
	}
	const constants = ";1;-1.5e-3;+2;true;nan;ttbar;2018A;2018E;2017F;4e;2e2mu;v1.2_x;1.2.3;2018_1;2018-01-02;2016-2018;W+jets;" +
		"e+e-;H->bb;HT-600;mc/2018;/TT/Run2018-v1/NANOAOD;n/a;13TeV;two words;old (bad);nJet;t=t;-"
	for text := range strings.SplitSeq(constants, ";") {
		require.NoError(t, shape.CheckSetting("v="+text, source.Tree), text)
	}
	require.Error(t, shape.CheckSetting("v=sum(Jet_pt)", nil))
	require.ErrorContains(t, shape.CheckSetting("v=18446744073709551616", nil), "does not fit")
}
