package bench

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
)

var input = flag.String("input", "../../../testdata/nano.root", "the ROOT file to convert; for BenchmarkManyCores also a directory")

func BenchmarkConvert(b *testing.B) {
	output := filepath.Join(b.TempDir(), "out.h5")
	for b.Loop() {
		_, err := convert.Convert(b.Context(), []string{*input}, output, convert.Options{})
		require.NoError(b, err)
		b.StopTimer()
		require.NoError(b, os.Remove(output))
		b.StartTimer()
	}
}

func BenchmarkVerify(b *testing.B) {
	output := filepath.Join(b.TempDir(), "out.h5")
	_, err := convert.Convert(b.Context(), []string{*input}, output, convert.Options{})
	require.NoError(b, err)
	for b.Loop() {
		_, err := convert.Verify(b.Context(), []string{*input}, output, convert.Resources{})
		require.NoError(b, err)
	}
}
