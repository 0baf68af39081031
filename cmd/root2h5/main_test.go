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

	"example.org/root2h5/internal/tool/inspect"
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

func namesIn(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestConvertThenVerify(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.h5")
	summary := succeed(t, "convert", testdata+"nano.root", "-o", output, "--keep", "event,Jet_*", "--entries", "10:", "--verify",
		"--layout", "products", "--compress", "deflate:5", "--chunk", "4KiB", "--batch", "7", "--memory", "1GB")
	assert.Regexp(t, `^\S+nano.root \(\d+ kB\) -> \S+out.h5 \(\d+ kB\) in [\d.]+ s, verified
  read in part, .*nano.root
  Events: 90 of 100 events, \d+ of \d+ products
    not selected: HLT_IsoMu24, .* more
  Runs: 1 event, \d+ products
    left whole: --entries does not apply to it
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
		"opaque.root":  "opaque, not decoded: secret (",
		"corners.root": "not converted: unsaved (TDirectory",
		"ragged.root":  "fewer has 4 events",
	} {
		assert.Contains(t, succeed(t, "convert", testdata+input, "-o", filepath.Join(t.TempDir(), "out.h5")), want)
	}
}

func TestListAndDumpAgreeOnBothFormats(t *testing.T) {
	input, output := testdata+"cms_model.root", filepath.Join(t.TempDir(), "out.h5")
	succeed(t, "convert", input, "-o", output)
	var listings [2]inspect.Listing
	for i, file := range []string{input, output} {
		assert.Regexp(t, `Events: 20 events, 7 products\n(.*\n)*  EventAuxiliary +[\d.]+ k?B  {processHistoryID_.*…  edm::EventAuxiliary\n`, succeed(t, "ls", file))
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
		"conver a.root":                        "did you mean convert?",
		"a.root":                               "as in root2h5 convert a.root",
		"info a.root":                          `there is no command "info"; see root2h5 --help`,
		"convert a.root --forse":               "did you mean --force?",
		"convert a.root -force":                "did you mean --force?",
		"convert a.root --compression zstd":    "did you mean --compress?",
		"convert a.root --overwrite":           "unknown flag: --overwrite; see root2h5 convert --help",
		"convert a.root a.h5":                  "as in -o a.h5",
		"convert -o a.root b.root --force":     "convert does not write .root files",
		"convert a.root -o a.npy":              "needs --store npy",
		"convert a.root -o -":                  "not to standard output",
		"convert a.root -o .":                  "is a directory, and the output has to be a file",
		"convert a.root --keep \xff":           "is not UTF-8",
		"export a.h5 b.root":                   "needs -o to name its output",
		"export a.h5 -o b.h5":                  "export does not write .h5 files",
		"plot a.root Jet_pt a.png":             "as in -o a.png",
		"verify":                               "verify takes",
		"verify a.h5 main.go":                  "the conversion comes last",
		"convert":                              "convert takes",
		"convert a.root --entries 5":           "want a range",
		"convert a.root --entries 5:2":         "want a range",
		"convert a.root --compress deflate:10": "a level from 1 to 9",
		"convert a.root --layout rows":         "use columns, products, packed or compound",
		"convert a.root --batch 0":             "1 or more",
		"convert a.root --threads -1":          "1 or more",
		"convert a.root --memory 256":          "want a size from 64 MiB",
		"ls \x1b[2J\a.root":                    `\x1b[2J\a.root: `,
	} {
		stdout, stderr, code := command(t, strings.Fields(args)...)
		assert.Equal(t, exitTrouble, code, args)
		assert.Empty(t, stdout, args)
		assert.Contains(t, stderr, want)
		assert.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	}
}

func TestVersionAndCompletion(t *testing.T) {
	assert.Regexp(t, `^root2h5 version \S+\n$`, succeed(t, "--version"))
	assert.Contains(t, succeed(t, "completion", "bash"), "complete -o default -F __start_root2h5 root2h5")
	for _, flag := range []string{"--layout", "--compress", "--store", "--missing", "--serializer"} {
		offered, _, _ := command(t, "__complete", "convert", flag, "")
		values, _, _ := strings.Cut(offered, ":")
		require.NotEmpty(t, values)
		for value := range strings.FieldsSeq(values) {
			args := []string{"convert", testdata + "beside.root", "-o", filepath.Join(t.TempDir(), "out"), flag, value}
			if flag == "--serializer" {
				args = append(args, "--layout", "packed")
			}
			succeed(t, args...)
		}
	}
}
