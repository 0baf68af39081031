// Package oracle lets tests consult the reference tools: h5py, h5dump and their kin.
// A test that needs an absent tool is skipped, except in CI, where it fails.
package oracle

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Run runs a program, which must succeed, and returns its standard output.
func Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		absent(t, program)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s", out, &stderr)
	return string(out)
}

// python is the interpreter that ROOT2H5_PYTHON names, or else the one on PATH.
var python = cmp.Or(os.Getenv("ROOT2H5_PYTHON"), "python3")

var hasModules = sync.OnceValue(func() bool {
	return exec.Command(python, "-c", "import h5py, numpy, msgpack").Run() == nil
})

// Python runs a script that may import h5py, numpy and msgpack, with args in sys.argv[1:].
// It must succeed. Its standard output is returned.
func Python(t testing.TB, script string, args ...string) string {
	t.Helper()
	if !hasModules() {
		absent(t, python+" with h5py and msgpack (set ROOT2H5_PYTHON to use another interpreter)")
	}
	return Run(t, python, append([]string{"-c", script}, args...)...)
}

func absent(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("needs %s", what)
}
