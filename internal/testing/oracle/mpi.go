package oracle

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// NeedsMPICompiler is for a test that builds with -tags mpi. The compiler of an active conda environment cannot link
// the system's MPI, which counts as an absent tool.
func NeedsMPICompiler(t testing.TB) {
	t.Helper()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", os.DevNull, "example.org/root2h5/internal/testing/oracle/testdata/linkmpi")
	build.Env = append(os.Environ(), "CGO_ENABLED=1")
	if out, err := build.CombinedOutput(); err != nil {
		absent(t, fmt.Sprintf("a C compiler that can link MPI, which CC=%q cannot: %v\n%.1000s", os.Getenv("CC"), err, out))
	}
}
