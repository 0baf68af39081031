package serialize_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

func TestJSONHasTheNaturalForm(t *testing.T) {
	c := sample()
	want := `{"ok":true,"tracks":[` +
		`{"pt":0.5,"pt~2":[[1,-2],[300,-400]],"hits":[{"id":18446744073709551615,"tag":"µ"},{"id":7,"tag":{"base64":"Yf8="}}]},` +
		`{"pt":"-Infinity","pt~2":[[0,0],[0,0]],"hits":[]}],` +
		`"raw":{"base64":"YWJj"},"marks":[{},{}],"\udcff":0.1}`
	assert.Equal(t, want, string(serialize.AppendJSON(nil, &c, 0)))
}

func TestJSONSpelling(t *testing.T) {
	for _, test := range []struct {
		kind  schema.Kind
		value any
		want  string
	}{
		{schema.Float32, 0.1, "0.1"},
		{schema.Float32, math.NaN(), `"NaN"`},
		{schema.Float64, math.Inf(1), `"Infinity"`},
		{schema.Float64, math.Copysign(0, -1), "-0.0"},
		{schema.Float64, 1234567, "1234567"},
		{schema.Float64, 1e300, "1e+300"},
		{schema.Float64, 5e-324, "5e-324"},
		{schema.Int64, int64(math.MinInt64), "-9223372036854775808"},
		{schema.String, "\"\\\n\x00\x1b\x7f\u009b\u202e\U000e0001é", `"\"\\\n\u0000\u001b\u007f\u009b\u202e\udb40\udc01é"`},
	} {
		c := eventstest.ColumnOf(schema.Of(test.kind), test.value)
		assert.Equal(t, test.want, string(serialize.AppendJSON(nil, &c, 0)))
	}
}

func TestJSONIsAlwaysValidAndPrintable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := eventstest.Column(t, eventstest.Type(t, 4), 3)
		text := serialize.AppendJSON(nil, &c, 2)
		require.True(t, json.Valid(text) && utf8.Valid(text), "%s", text)
		require.False(t, strings.ContainsFunc(string(text), unicode.IsControl), "%q", text)
	})
}
