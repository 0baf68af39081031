package expr_test

import (
	"errors"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/recipe/expr"
)

func TestNames(t *testing.T) {
	for text, want := range map[string][]string{
		"'HLT a' != 'b'":                         nil,
		"HLT_b or any(Jet[n].pt > 1e3) && HLT_b": {"HLT_b", "Jet", "n"},
		"`HLT x` && a.HLT_y":                     {"HLT x", "a"},
	} {
		got, err := expr.Names(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	_, err := expr.Names("µ +* 2")
	assert.EqualError(t, err, `character 4: unexpected "* 2"`)
}

func FuzzParse(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		names, err := expr.Names(text)
		if mistake, ok := errors.AsType[*expr.PositionError](err); ok {
			require.LessOrEqual(t, mistake.Character, utf8.RuneCountInString(text)+1)
		} else if err == nil && len(text) < 1000 {
			grouped, err := expr.Names("(" + text + ")")
			require.NoError(t, err)
			require.Equal(t, names, grouped)
		}
	})
}
