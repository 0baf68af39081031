// Package rules tests the shape of the project as a whole.
package rules

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "example.org/root2h5"

// dependencies returns all that a package imports, directly or not, with ours named from the module's root.
func dependencies(t *testing.T, name string) []string {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module+name).Output()
	require.NoError(t, err)
	all := strings.Fields(strings.ReplaceAll(string(out), module+"/", "/"))
	return all[:len(all)-1]
}

func TestPublicPackagesImportOnlyDownwards(t *testing.T) {
	for name, allowed := range map[string]string{
		"/schema":     "",
		"/mpi":        "",
		"/hdf5io":     "/zfp",
		"/events":     "/schema",
		"/batch":      "/schema /events",
		"/serialize":  "/schema /events",
		"/rootio":     "/schema /events",
		"/layout":     "/schema /events /serialize /zfp /hdf5io /mpi",
		"/collective": "/schema /events /serialize /zfp /hdf5io /mpi /layout",
	} {
		for _, dependency := range dependencies(t, name) {
			if strings.HasPrefix(dependency, "/") && !strings.HasPrefix(dependency, "/internal/") {
				assert.Contains(t, strings.Fields(allowed), dependency, "%s imports it", name)
			}
		}
	}
}

func TestLibraryLinksNoROOTCode(t *testing.T) {
	for _, name := range []string{"", "/hdf5io", "/layout"} {
		i := slices.IndexFunc(dependencies(t, name), func(dependency string) bool {
			return strings.HasPrefix(dependency, "/root") || strings.HasPrefix(dependency, "/internal/root") ||
				strings.HasPrefix(dependency, "go-hep.org") || dependency == "net/http"
		})
		assert.Negative(t, i, "%s%s", module, name)
	}
}
