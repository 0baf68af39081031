// Package rules tests the shape of the project as a whole.
package rules

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module   = "example.org/root2h5"
	checkout = "../../../"
	// library stands for the package at the module's root.
	library = "library"

	plumbing = "internal/parallel internal/pool internal/spelling "
	model    = plumbing + "schema events "
	stores   = model + "batch serialize zfp hdf5io layout mpi internal/ranks collective connector internal/store "
	jobs     = stores + "rootio internal/root internal/remote internal/recipe internal/job "
)

// mayImport has, for each folder, the folders that the packages in and below it may import besides each other.
var mayImport = map[string]string{
	"internal/parallel": "", "internal/pool": "", "internal/spelling": "", "schema": "", "zfp": "",
	"internal/codec":  plumbing,
	"internal/remote": plumbing,
	"mpi":             plumbing + "internal/store/wholefile",
	"internal/ranks":  plumbing + "mpi",
	"events":          plumbing + "schema",
	"batch":           model,
	"hdf5io":          plumbing + "internal/codec zfp",

	"serialize":         model,
	"serialize/tbuffer": model + "serialize internal/root/wire",
	"internal/root":     model + "batch internal/codec",
	"rootio":            model + "batch internal/codec/simd internal/root",

	"internal/store":        model + "hdf5io",
	"internal/store/output": stores,
	"layout":                model + "serialize zfp hdf5io internal/store",
	"collective":            model + "hdf5io layout mpi internal/ranks internal/store",
	"connector":             model + "batch internal/store",

	"internal/structs": model,
	library:            stores + "internal/structs",
	"matrix":           model + library,
	"gohep":            model + "internal/store internal/structs " + library,

	"internal/job/merge": model + "internal/root/kept internal/root/th1",
	"internal/recipe":    model + "batch internal/codec/simd internal/job/merge internal/store/wholefile",
	"recipe":             model + "batch internal/recipe",
	"internal/job":       jobs,
	"convert":            jobs + "recipe",
	"internal/tool":      jobs + "convert",
	"cmd":                jobs + "convert internal/tool",
	"bench":              jobs + library,
	"examples":           "schema mpi " + library,
	"internal/testing":   jobs,
}

func isIn(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

func shortName(importPath string) string {
	if importPath == module {
		return library
	}
	return strings.TrimPrefix(importPath, module+"/")
}

// list returns the imports of every package: the direct ones for "Imports", and all for "Deps".
func list(t *testing.T, field string) map[string][]string {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, module+"/...").Output()
	require.NoError(t, err)
	imports := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		imports[shortName(fields[0])] = fields[1:]
	}
	return imports
}

func TestEveryPackageImportsOnlyDownwards(t *testing.T) {
	for name, imports := range list(t, "Imports") {
		folder := name
		for _, hasRule := mayImport[folder]; !hasRule; _, hasRule = mayImport[folder] {
			require.NotEqual(t, ".", folder, "%s has no rule", name)
			folder = path.Dir(folder)
		}
		allowed := append(strings.Fields(mayImport[folder]), folder)
		for _, imported := range imports {
			isAllowed := slices.ContainsFunc(allowed, func(folder string) bool { return isIn(shortName(imported), folder) })
			assert.True(t, isAllowed || !isIn(imported, module), "%s imports %s", name, imported)
		}
	}
}

func TestFrontDoorsLinkOnlyWhatTheyNeed(t *testing.T) {
	const rootCode = module + "/rootio " + module + "/internal/root go-hep.org net/http github.com/apache"
	dependencies := list(t, "Deps")
	for name, forbidden := range map[string]string{
		library: rootCode, "hdf5io": rootCode, "recipe": rootCode, "layout": rootCode,
		"convert": module + "/internal/tool gonum.org/v1/plot go-hep.org/x/hep/hplot",
	} {
		for _, dependency := range dependencies[name] {
			assert.False(t, slices.ContainsFunc(strings.Fields(forbidden), func(folder string) bool { return isIn(dependency, folder) }),
				"%s links %s", name, dependency)
		}
	}
}

func TestOnlyTheCommandSpeaksOfFlags(t *testing.T) {
	flagInText := regexp.MustCompile(`"[^"\n]*(^|[ "(])--[a-z]+[^"\n]*"`)
	for name := range list(t, "Imports") {
		if isIn(name, "cmd") || isIn(name, "internal/tool/tune") || name == library { // tune recommends flags
			continue
		}
		files, err := filepath.Glob(checkout + name + "/*.go")
		require.NoError(t, err)
		for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
			source, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.Empty(t, flagInText.FindString(string(source)), file)
		}
	}
}

func TestArchitectureNamesTheFolders(t *testing.T) {
	page, err := os.ReadFile(checkout + "docs/architecture.md")
	require.NoError(t, err)
	for name := range list(t, "Imports") {
		if name != library && !isIn(name, "bench") && !isIn(name, "internal/testing") && !strings.HasSuffix(name, "test") {
			assert.Regexp(t, "`("+name+"|"+path.Base(name)+")`", string(page))
		}
	}
	for _, named := range regexp.MustCompile("`(internal/[\\w/.]+)`").FindAllStringSubmatch(string(page), -1) {
		_, err := os.Stat(checkout + named[1])
		require.NoError(t, err)
	}
}
