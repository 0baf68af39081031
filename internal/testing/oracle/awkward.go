package oracle

import (
	"os"
	"testing"
)

// AwkwardPython returns the interpreter that ROOT2H5_AWKWARD_PYTHON names. It has awkward, uproot, h5py and hdf5plugin.
func AwkwardPython(t testing.TB) string {
	t.Helper()
	interpreter := os.Getenv("ROOT2H5_AWKWARD_PYTHON")
	if interpreter == "" {
		absent(t, "ROOT2H5_AWKWARD_PYTHON to name a Python with awkward, uproot, h5py and hdf5plugin")
	}
	return interpreter
}

// Awkward is [Python] for a script that needs [AwkwardPython].
func Awkward(t testing.TB, script string, args ...string) string {
	t.Helper()
	return Run(t, AwkwardPython(t), append([]string{"-c", script}, args...)...)
}
