package convert_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/testing/oracle"
)

// pythonIn returns the Python code blocks of a page of the docs.
func pythonIn(t *testing.T, page string) string {
	text, err := os.ReadFile("../docs/" + page)
	require.NoError(t, err)
	var code strings.Builder
	for _, block := range regexp.MustCompile("(?s)```python\n(.*?)```").FindAllSubmatch(text, -1) {
		code.Write(block[1])
	}
	return code.String()
}

func TestDocsFollowPointers(t *testing.T) {
	oracle.Python(t, pythonIn(t, "format.md")+`
import sys
chain = h5py.File(sys.argv[1])["Shapes/chain"]
assert follow(chain, value(chain["next"], 2), 2) is None
first = follow(chain, value(chain["next"], 3), 3)
assert (first["value"], follow(chain, first["next"], 3)["value"]) == (1999, 1998)
`, converted(t, testdata+"irregular.root", convert.Options{}))
}
