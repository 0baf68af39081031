package oracle

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// ROOT runs a macro, such as `random.C(7)`, with CERN ROOT, and returns its standard output. It must succeed.
// The program is the one that ROOT2H5_ROOT names, or else `root` on PATH.
func ROOT(t testing.TB, macro string) string {
	t.Helper()
	root, err := exec.LookPath(cmp.Or(os.Getenv("ROOT2H5_ROOT"), "root"))
	if err != nil {
		absent(t, "CERN ROOT (set ROOT2H5_ROOT to the path of its program root)")
	}
	// The ROOT of a conda environment looks for that environment's compiler on PATH.
	path := "PATH=" + filepath.Dir(root) + string(filepath.ListSeparator) + os.Getenv("PATH")
	return Run(t, "env", path, root, "-l", "-b", "-q", "-n", macro)
}
