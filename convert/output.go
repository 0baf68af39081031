package convert

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/wholefile"
)

// DefaultOutput returns the name for an input's conversion: its own, ending in .h5, in the current directory.
func DefaultOutput(input string) string {
	if remote.IsURL(input) {
		input = path.Base(remote.Redact(input))
	}
	return strings.TrimSuffix(filepath.Base(input), ".root") + ".h5"
}

func createOutput(name, input string, force bool) (*wholefile.File, error) {
	if remote.IsURL(name) {
		return nil, fmt.Errorf("%s: the output has to be a local file", remote.Redact(name))
	}
	if existing, err := os.Stat(name); err == nil {
		if source, _ := os.Stat(input); os.SameFile(existing, source) {
			return nil, fmt.Errorf("%s is the input, which is never replaced", name)
		}
	}
	return wholefile.Create(name, force, "--force")
}
