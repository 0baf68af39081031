package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
)

const testdata = "../../testdata/"

// TestMain lets a test run this binary as the command, in a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv("ROOT2H5_TEST_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

func command(t *testing.T, args ...string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	code = run(t.Context(), args, &out, &errs)
	return out.String(), errs.String(), code
}

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, code := command(t, args...)
	require.Zero(t, code, stderr)
	assert.Empty(t, stderr)
	return stdout
}

func TestConvertThenVerify(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.h5")
	summary := succeed(t, "convert", testdata+"nano.root", "-o", output, "--keep", "event,Jet_*", "--entries", "10:", "--verify",
		"--layout", "products", "--compress", "deflate:5", "--chunk", "4KiB", "--batch", "7", "--memory", "1GB")
	assert.Regexp(t, `^\S+nano.root \(\d+ kB\) -> \S+out.h5 \(\d+ kB\) in [\d.]+ s, verified
  Events: 90 of 100 events, \d+ of \d+ products
  Runs: 1 event, \d+ products
$`, summary)
	assert.Contains(t, succeed(t, "verify", testdata+"nano.root", output), "holds the same values")
	assert.Contains(t, succeed(t, "verify", output), "matches its checksums")

	_, stderr, code := command(t, "verify", testdata+"cms_model.root", output)
	assert.Equal(t, exitDifferent, code, stderr)
	_, _, code = command(t, "verify", "absent.root", output)
	assert.Equal(t, exitTrouble, code)
}

func TestDefaultOutputIsInTheCurrentDirectory(t *testing.T) {
	input, err := filepath.Abs(testdata + "nano.root")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	succeed(t, "convert", input)
	assert.FileExists(t, "nano.h5")
}

func TestSummaryNamesWhatIsNotPlain(t *testing.T) {
	for input, want := range map[string]string{
		"opaque.root": "opaque, kept as raw bytes: secret (",
		"beside.root": "not converted: plots/graph (TGraph",
		"ragged.root": "fewer has 4 events",
	} {
		assert.Contains(t, succeed(t, "convert", testdata+input, "-o", filepath.Join(t.TempDir(), "out.h5")), want)
	}
}

func TestListAndDumpAgreeOnBothFormats(t *testing.T) {
	input, output := testdata+"cms_model.root", filepath.Join(t.TempDir(), "out.h5")
	succeed(t, "convert", input, "-o", output)
	var listings [2]convert.Listing
	for i, file := range []string{input, output} {
		assert.Regexp(t, `Events: 20 events, 7 products\n(.*\n)*  EventAuxiliary +[\d.]+ k?B  edm::EventAuxiliary\n`, succeed(t, "ls", file))
		require.NoError(t, json.Unmarshal([]byte(succeed(t, "ls", "--json", file)), &listings[i]))
		assert.JSONEq(t, `{"@tree":"Events","@entry":19,"BranchListIndexes":[0]}`,
			succeed(t, "dump", file, "--keep", "Branch*", "--entries", "19:"))
	}
	for i, p := range listings[0].Trees[0].Products {
		assert.Equal(t, p.Type, listings[1].Trees[0].Products[i].Type)
		assert.Positive(t, p.Stored)
	}
}

func TestMistakesGetOneLine(t *testing.T) {
	for args, want := range map[string]string{
		"conver a.root":                        "Did you mean this? convert",
		"convert":                              "convert takes",
		"convert a.root --entries 5":           "want a range",
		"convert a.root --entries 5:2":         "want a range",
		"convert a.root --compress deflate:10": "a level from 1 to 9",
		"convert a.root --layout rows":         "use columns, products, packed or compound",
		"convert a.root --batch 0":             "1 or more",
		"convert a.root --threads -1":          "1 or more",
		"convert a.root --memory 256":          "want a size from 64 MiB",
		"ls \x1b[2J\a.root":                    `\x1b[2J\a.root: no such file`,
	} {
		stdout, stderr, code := command(t, strings.Fields(args)...)
		assert.Equal(t, exitTrouble, code, args)
		assert.Empty(t, stdout, args)
		assert.Contains(t, stderr, want)
		assert.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	}
}
