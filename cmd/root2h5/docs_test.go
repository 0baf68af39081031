//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

const checkout = "../../"

var codeBlock = regexp.MustCompile("(?ms)^```([\\w+]*)\n(.*?)^```")

func readPage(t *testing.T, name string) string {
	text, err := os.ReadFile(checkout + name)
	require.NoError(t, err)
	return string(text)
}

// pages returns the text of each page of the manual, by its path in the checkout.
func pages(t *testing.T) map[string]string {
	names, err := filepath.Glob(checkout + "docs/*.md")
	require.NoError(t, err)
	all := map[string]string{}
	for _, name := range append(names, "README.md", "CHANGELOG.md") {
		name = strings.TrimPrefix(name, checkout)
		all[name] = readPage(t, name)
	}
	return all
}

// enterWorkshop moves to an empty directory, but for the fixtures, with root2h5 on the path. It returns the checkout.
func enterWorkshop(t *testing.T) string {
	self, err := os.Executable()
	require.NoError(t, err)
	top, err := filepath.Abs(checkout)
	require.NoError(t, err)
	dir := t.TempDir()
	t.Chdir(dir)
	require.NoError(t, os.Symlink(self, "root2h5"))
	require.NoError(t, os.Symlink(filepath.Join(top, "testdata"), "testdata"))
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("ROOT2H5_TEST_MAIN", "1")
	return top
}

// standIns makes the files that examples name, from copies of a fixture in $1. One process stands for a launcher's many.
const standIns = `
mkdir more directory signal
for name in run7 in a b more/c directory/d signal/e listed background; do mv "$(ls "$1"/* | head -1)" $name.root; done
echo listed.root | tee list.txt >ttbar.txt
root2h5 convert a.root -o signal.h5
mpirun() { shift 2; "$@"; }
srun() { "$@"; }
`

func TestDocsCodeRuns(t *testing.T) {
	for name, text := range pages(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			language, code := block[1], block[2]
			t.Run(name, func(t *testing.T) {
				switch {
				case name == "docs/tutorial.md", name == "docs/python.md", name == "docs/format.md" && language == "python": // they have tests of their own
				case name == "README.md" && strings.HasPrefix(code, "import h5py"):
					enterWorkshop(t)
					succeed(t, "convert", "testdata/cms_model.root")
					oracle.Python(t, code)
				case name == "docs/installing.md", name == "README.md" && (language == "python" || strings.HasPrefix(code, "go ")): // .ci runs them
				case name == "docs/performance.md", strings.HasPrefix(code, "go test "):
					checkTestsExist(t, code)
				case language == "sh":
					copies := dataset(t, "nano.root", 9, 0)
					enterWorkshop(t)
					oracle.Run(t, "bash", "-ec", standIns+code, "bash", copies)
				case language == "console":
					checkSession(t, code)
				case language == "go":
					checkProgram(t, code)
				default:
					assert.Contains(t, []string{"", "text", "json", "c++"}, language, "nothing runs this block")
				}
			})
		}
	}
}

// checkSession runs the lines that start with $, and expects the others as their output.
func checkSession(t *testing.T, session string) {
	var script, want string
	for line := range strings.Lines(session) {
		if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			script += command
		} else {
			want += line
		}
	}
	enterWorkshop(t)
	assert.Equal(t, want, oracle.Run(t, "bash", "-eo", "pipefail", "-c", script))
}

// checkProgram runs a program, and expects what its comment gives as the output.
func checkProgram(t *testing.T, code string) {
	want := regexp.MustCompile(`// Output: (.*\n)`).FindStringSubmatch(code)
	require.NotNil(t, want)
	top, dir := enterWorkshop(t), t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/main.go", []byte(code), 0o600))
	oracle.Run(t, "go", "build", "-C", top, "-o", dir+"/main", dir+"/main.go")
	assert.Equal(t, want[1], oracle.Run(t, dir+"/main"))
}

// checkTestsExist stands in for running benchmarks and exhaustive tests, which takes minutes.
func checkTestsExist(t *testing.T, code string) {
	oracle.Run(t, "bash", "-nc", code)
	for _, found := range regexp.MustCompile(`go test (\S+) .*-(?:run|bench) '?([^' ]+)`).FindAllStringSubmatch(code, -1) {
		declared := oracle.Run(t, "grep", "-rhoE", "--include=*_test.go", `^func (Test|Benchmark)\w*`, checkout+found[1])
		for pattern := range strings.SplitSeq(found[2], "|") {
			assert.Regexp(t, "(?m)"+strings.TrimPrefix(pattern, "^"), declared)
		}
	}
}

func TestDocsCutsRun(t *testing.T) {
	for cut := range strings.Lines(codeBlock.FindStringSubmatch(readPage(t, "docs/cuts.md"))[2]) {
		succeed(t, "convert", testdata+"nano.root", "-o", filepath.Join(t.TempDir(), "out.h5"), "--cut", strings.TrimSpace(cut))
	}
}

func TestDocsAndCommandsHaveTheSameFlags(t *testing.T) {
	flag, manual := regexp.MustCompile(`--[a-z][a-z-]*`), ""
	var all []string
	ofOtherPrograms := []string{"--latest", "--filter"} // h5repack
	for _, command := range rootCommand().Commands() {
		command.Flags().VisitAll(func(f *pflag.Flag) { all = append(all, "--"+f.Name) })
	}
	for name, text := range pages(t) {
		manual += text
		for _, span := range regexp.MustCompile("`(--[^`]*)`").FindAllString(codeBlock.ReplaceAllString(text, ""), -1) {
			assert.Subset(t, slices.Concat(all, ofOtherPrograms), flag.FindAllString(span, -1), name)
		}
		// Synopses, and commands within sentences.
		for _, found := range regexp.MustCompile("(?m)(?:^|`)root2h5 ([a-z]+) ([^`\n#]*)").FindAllStringSubmatch(text, -1) {
			if command, _, err := rootCommand().Find(found[1:2]); err == nil && command.HasParent() {
				for _, used := range flag.FindAllString(found[2], -1) {
					assert.NotNil(t, command.Flags().Lookup(used[2:]), "%s: %s", name, found[0])
				}
			}
		}
	}
	assert.Subset(t, flag.FindAllString(manual, -1), all)
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	all := pages(t)
	for name, text := range all {
		if name != "README.md" {
			assert.Contains(t, all["README.md"], "("+name+")")
		}
		prose := regexp.MustCompile("`[^`]*`").ReplaceAllString(codeBlock.ReplaceAllString(text, ""), "")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(prose, -1) {
			target := name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			_, err := os.Stat(checkout + target)
			require.NoError(t, err, name)
			assert.True(t, link[2] == "" || slices.ContainsFunc(heading.FindAllStringSubmatch(all[target], -1), func(h []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == link[2]
			}), "%s: %s", name, link[0])
		}
	}
}

func TestPictureIsCurrent(t *testing.T) {
	want := readPage(t, "docs/picture.svg")
	script := filepath.Join(enterWorkshop(t), "scripts", "picture.py")
	assert.Equal(t, want, oracle.Python(t, "import runpy, sys; runpy.run_path(sys.argv[1])", script))
}
