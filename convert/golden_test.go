package convert_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReleasedFilesStillVerify(t *testing.T) {
	names, err := filepath.Glob(testdata + "golden/*.h5.gz")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		compressed, err := os.Open(name)
		require.NoError(t, err)
		defer compressed.Close()
		plain, err := gzip.NewReader(compressed)
		require.NoError(t, err)
		data, err := io.ReadAll(plain)
		require.NoError(t, err)
		output := filepath.Join(t.TempDir(), "golden.h5")
		require.NoError(t, os.WriteFile(output, data, 0o600))
		input := strings.Split(filepath.Base(name), ".")[1]
		require.NoError(t, verify(t, testdata+input+".root", output), name)
	}
}
