package root2h5_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const program = `package main

import (
	"context"
	"fmt"

	"example.org/root2h5"
)

type Event struct{ Pt []float32 }

func main() {
	w, _ := root2h5.Create[Event]("events.h5")
	fmt.Println(w.Write(&Event{[]float32{1.5}}), w.Close())
	f, _ := root2h5.Open("events.h5")
	for event, err := range root2h5.Events[Event](context.Background(), f) {
		fmt.Println(*event, err)
	}
}
`

func TestProgramInAnotherModule(t *testing.T) {
	here, err := os.Getwd()
	require.NoError(t, err)
	mod, err := os.ReadFile("go.mod")
	require.NoError(t, err)
	sums, err := os.ReadFile("go.sum")
	require.NoError(t, err)
	// With the library's own requirements, the build has nothing to look up.
	_, requirements, _ := strings.Cut(string(mod), "\n")
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.go": program, "go.sum": string(sums),
		"go.mod": fmt.Sprintf("module user\n%s\nrequire example.org/root2h5 v0.0.0\nreplace example.org/root2h5 => %q\n", requirements, here),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	run := func(program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0", "GOPROXY=off", "GOWORK=off", "GOFLAGS=")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	binary := filepath.Join(dir, "user.exe")
	run("go", "build", "-o", binary)
	assert.Equal(t, "<nil> <nil>\n{[1.5]} <nil>\n", run(binary))

	modules := run("go", "version", "-m", binary)
	assert.Contains(t, modules, "example.org/root2h5")
	assert.Contains(t, modules, "CGO_ENABLED=0")
	assert.NotContains(t, modules, "go-hep")
	assert.NotContains(t, modules, "gonum")
	assert.NotContains(t, modules, "arrow")
}
