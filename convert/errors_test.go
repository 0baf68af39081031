package convert_test

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
)

func TestErrorsHaveKindsAndNameNoFlags(t *testing.T) {
	existing := converted(t, nano, convert.Options{})
	for _, c := range []struct {
		kind    error
		inputs  []string
		options convert.Options
	}{
		{convert.ErrBadOption, []string{nano}, convert.Options{Append: true, Force: true}},
		{convert.ErrBadOption, []string{nano}, convert.Options{Shaping: convert.Shaping{Cut: "nJet +"}}},
		{convert.ErrBadOption, []string{nano}, convert.Options{Lossy: []string{"event=bits:3"}}},
		{convert.ErrBadInput, []string{testdata + "unclosed.root"}, convert.Options{}},
		{convert.ErrBadInput, []string{testdata + "absent.root"}, convert.Options{}},
		{convert.ErrUnavailable, []string{nano + "/below.root"}, convert.Options{}},
		{convert.ErrConflict, []string{older, newer}, convert.Options{}},
		{convert.ErrConflict, []string{nano, existing}, convert.Options{}},
	} {
		_, err := convert.Convert(t.Context(), c.inputs, filepath.Join(t.TempDir(), "out.h5"), c.options)
		require.ErrorIs(t, err, c.kind)
		assert.NotContains(t, err.Error(), " --")
	}
	_, err := convert.Convert(t.Context(), []string{nano}, existing, convert.Options{})
	require.ErrorIs(t, err, fs.ErrExist)

	_, err = convert.Convert(t.Context(), []string{nano}, existing, convert.Options{Force: true, Selection: convert.Selection{Keep: []string{"Jet_pT"}}})
	var noMatch convert.NoMatchError
	require.ErrorAs(t, err, &noMatch)
	assert.Contains(t, noMatch.Suggestions, "Jet_pt")
}
