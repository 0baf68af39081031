package convert_test

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5"
	"example.org/root2h5/convert"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/internal/tool/inspect"
	"example.org/root2h5/internal/tool/plot"
)

// golden returns the input of each released output whose name has an ending, by that name.
func golden(t *testing.T, ending string) map[string]string {
	names, err := filepath.Glob(testdata + "golden/*" + ending)
	require.NoError(t, err)
	require.NotEmpty(t, names)
	inputs := map[string]string{}
	for _, name := range names {
		inputs[name] = testdata + strings.Split(filepath.Base(name), ".")[1] + ".root"
	}
	return inputs
}

func TestReleasedFilesStillVerifyAndContinue(t *testing.T) {
	for name, input := range golden(t, ".h5.gz") {
		compressed, err := os.Open(name)
		require.NoError(t, err)
		defer compressed.Close()
		plain, err := gzip.NewReader(compressed)
		require.NoError(t, err)
		data, err := io.ReadAll(plain)
		require.NoError(t, err)
		output := filepath.Join(t.TempDir(), "golden.h5")
		require.NoError(t, os.WriteFile(output, data, 0o600))
		require.NoError(t, verify(t, input, output), name)

		disk := layouttest.NewDisk(data)
		w, err := hdf5io.Reopen(disk, disk.Size())
		require.NoError(t, err, name)
		require.NoError(t, w.Close())
		layouttest.RequireSame(t, data, disk.Bytes())
	}
}

func TestReleasedDirectoriesStillVerify(t *testing.T) {
	for name, input := range golden(t, ".npy.zip") {
		archive, err := zip.OpenReader(name)
		require.NoError(t, err)
		defer archive.Close()
		output := t.TempDir()
		require.NoError(t, os.CopyFS(output, archive))
		require.NoError(t, verify(t, input, output), name)
	}
}

func TestNewerFormatIsNamed(t *testing.T) {
	file, directory := converted(t, nano, convert.Options{Selection: fewEvents("MET_pt")}), toNPY(t, nano, fewEvents("MET_pt"))
	oracle.Python(t, `
import h5py, pathlib, sys
with h5py.File(sys.argv[1], "r+") as f:
    f.attrs["root2h5_format"] = 2
    del f["_root2h5"]
pathlib.Path(sys.argv[2], "_root2h5/manifest.json").write_text('{"root2h5_format": 2, "crc32c": "other"}')`, file, directory)
	ctx := t.Context()
	failure := func(_ any, err error) error { return err }
	errs := []error{
		failure(root2h5.Open(file)),
		failure(convert.Convert(ctx, []string{nano}, file, convert.Options{Append: true})),
		failure(convert.Convert(ctx, []string{nano}, file, convert.Options{Resume: true})),
	}
	for _, name := range []string{file, directory} {
		errs = append(errs,
			failure(inspect.List(ctx, []string{name}, record.Reading{}, job.Resources{})),
			inspect.Dump(ctx, io.Discard, []string{name}, record.Reading{}, job.Resources{}),
			plot.Plot(ctx, io.Discard, []plot.Sample{{Inputs: []string{name}}}, []string{"MET_pt"}, plot.Options{}),
			failure(convert.Check(ctx, name, convert.Resources{})),
			verify(t, nano, name),
			failure(convert.Convert(ctx, []string{name}, filepath.Join(t.TempDir(), "out.root"), convert.Options{Store: convert.TTree, Verify: true})))
	}
	for i, err := range errs {
		require.ErrorIs(t, err, errors.ErrUnsupported, i)
		assert.Regexp(t, "format version 2, which needs a newer root2h5$", err, i)
	}
}
