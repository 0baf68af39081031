package edm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var encodedParameters = map[string]Parameter{
	"<a=+S()>":                          {Type: "string", IsText: true, Values: []string{""}},
	"<a=-s({4869,XXX})>":                {Type: "vstring", Untracked: true, IsList: true, IsText: true, Values: []string{"Hi", ""}},
	"<a=+Z(x);\x00\x00>\x00)>":          {Type: "string", IsText: true, Values: []string{"x);\x00>"}},
	"<a=+z({\x00\x00,}\x00})>":          {Type: "vstring", IsList: true, IsText: true, Values: []string{"", "}"}},
	"<a=+z({})>":                        {Type: "vstring", IsList: true, IsText: true},
	"<a=+v({\x00b:c\x00})>":             {Type: "VInputTag", IsList: true, IsText: true, Values: []string{"b:c"}},
	"<a=+l({+1,-2})>":                   {Type: "vint64", IsList: true, Values: []string{"1", "-2"}},
	"<a=+F(V001 f(1).txt 2 /f(1).txt)>": {Type: "FileInPath", IsText: true, Values: []string{"V001 f(1).txt 2 /f(1).txt"}},
	"<a=+q{61,62}>":                     {Type: "VPSet", IsList: true, IsText: true, setIDs: []string{"a", "b"}},
	"<a=+q{}>":                          {Type: "VPSet", IsList: true, IsText: true},
	"<a=+p({<>,<b=+U(1)>})>":            {Type: "VPSet", IsList: true, IsText: true, Sets: []ParameterSet{{}, {{Name: "b", Type: "uint32", Values: []string{"1"}}}}},
}

func TestParametersInBothEncodings(t *testing.T) {
	for blob, want := range encodedParameters {
		want.Name = "a"
		set, err := parseParameterSet(blob)
		require.NoError(t, err, blob)
		assert.Equal(t, ParameterSet{want}, set, blob)
		for end := range len(blob) {
			_, err := parseParameterSet(blob[:end])
			require.Error(t, err, blob[:end])
		}
	}
	_, err := parseParameterSet(strings.Repeat("<a=+P(", 1000) + "<>" + strings.Repeat(")>", 1000))
	assert.Error(t, err)
}

func FuzzParameterSet(f *testing.F) {
	for blob := range encodedParameters {
		f.Add(blob)
	}
	f.Fuzz(func(_ *testing.T, blob string) { _, _ = parseParameterSet(blob) })
}
