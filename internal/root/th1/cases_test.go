package th1_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/serialize"
)

// cases returns the objects in the three files of histograms.C.
func cases(t *testing.T) (files []map[string]*events.Object) {
	for i := range 3 {
		files = append(files, readROOT(t, fmt.Sprintf("%scases_%d.root", fixtures, i)))
	}
	return files
}

func TestSums(t *testing.T) {
	for path, want := range map[string]string{
		"stats:sums":                             `{"w":200,"w2":200,"wx":1000,"wx2":7450}`,
		"buffered:weights":                       "[0,300,0,0,0,0,0,0,0,0]",
		"buffered:fills":                         "300",
		"automatic:weights":                      "[2,1,1,2]",
		"automatic:buffer:entries":               "[[1,1],[1,7],[1,2],[1,8],[1,3],[1,9]]",
		"limits:weights":                         "[1,0,1,0,1,0]",
		"cutflow:weights":                        "[21,11,1,0]",
		"cutflow:binning:axis_0:labels":          `["A","B","C",""]`,
		"settings:weights":                       "[3,3,0,0]",
		"settings:sums":                          `{"w":3,"w2":3,"wx":4.5,"wx2":6.75}`,
		"settings:binning:axis_0:range":          "[2,3]",
		"settings:is_average":                    "true",
		"settings:flow_in_sums":                  "true",
		"settings:norm_factor":                   "5",
		"settings:error_option":                  `"poisson"`,
		"spread:error_option":                    `"s"`,
		"spread:weights":                         "[2]",
		"missummed/profile:sumw2_with_flow":      "[0,6,0]",
		"missummed/automatic:weights":            "[15,30]",
		"missummed/weighted:sumw2_with_flow":     "[0,27,0]",
		"missummed/classes:weights":              "[300.5]",
		"missummed/labels:binning:axis_0:labels": `["A","B"]`,
	} {
		names := strings.Split(path, ":")
		sum, err := sumOf(names[0], cases(t))
		require.NoError(t, err, path)
		got := member(&sum.Value, names[1:]...)
		require.NotNil(t, got, path)
		assert.Equal(t, want, string(serialize.AppendJSON(nil, got, 0)), path)
	}
}

func TestSumsThatWouldBeWrongAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		"edges":    "on the x axis, the edges differ",
		"offset":   "do not line up: 2 bins from 0 to 2, and 2 bins from 0.5 to 2.5",
		"overflow": "overflow of 2 bins from 0 to 2 cannot be shared out",
		"distant":  "it would take 1.000000000001e+12 bins",
		"labels":   `bin 1 is labelled both "A" and "B"`,
		"axes":     "have 1 and 2 axes",
		"profile":  "only one of the histograms is a profile",
	} {
		_, err := sumOf("refused/"+name, cases(t))
		assert.ErrorContains(t, err, want)
	}
}

func TestTheSecondAddendIsLeftAlone(t *testing.T) {
	files, untouched := cases(t), cases(t)
	for name := range files[0] {
		_, _ = sumOf(name, files) // not even a refusal may change it
		assertIdentical(t, untouched[1][name], files[1][name])
	}
}

func TestMalformedHistogramsAreRefused(t *testing.T) {
	for _, name := range []string{"settings", "automatic", "spread", "cutflow"} {
		fields := len(cases(t)[0][name].Value.Children)
		for i := range fields {
			// Each member in turn takes the place of the next.
			files := cases(t)
			damaged := &files[0][name].Value
			next := (i + 1) % fields
			damaged.Children[next] = damaged.Children[i]
			damaged.Type.Fields[next].Type = damaged.Children[i].Type
			assert.NotPanics(t, func() { _, _ = sumOf(name, files) })
		}
	}
}

// firstRelease returns what the first release stored for the first two files of histograms.C.
func firstRelease(t *testing.T) map[string]*events.Object {
	r, err := gzip.NewReader(open(t, fixtures+"first_release.h5.gz"))
	require.NoError(t, err)
	data, err := io.ReadAll(r)
	require.NoError(t, err)
	name := filepath.Join(t.TempDir(), "first_release.h5")
	require.NoError(t, os.WriteFile(name, data, 0o600))
	return readOutput(t, name)
}

func TestSumsOfTheFirstReleaseStillAgree(t *testing.T) {
	objects := firstRelease(t)
	require.Len(t, objects, 6)
	for name, stored := range objects {
		right := name != "stats"
		want, err := sumOf(name, cases(t)[:2])
		require.NoError(t, err)
		assert.Equal(t, right, identical(merge.AsStoredEarlier(want, stored), stored), name)

		third := cases(t)[2][name]
		want, err = merge.Objects(want, third)
		require.NoError(t, err)
		appended, err := merge.Objects(stored, third)
		require.NoError(t, err)
		assert.Equal(t, right, identical(merge.AsStoredEarlier(want, appended), appended), "%s after an append", name)
	}
}
