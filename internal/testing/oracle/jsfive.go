package oracle

import (
	"os"
	"testing"
)

// JSFive runs a script in Node.js that may require("jsfive"), with args in process.argv from index 1 on.
// ROOT2H5_NODE_MODULES names the folder that has the package. The script must succeed. Its standard output is returned.
func JSFive(t testing.TB, script string, args ...string) string {
	t.Helper()
	modules := os.Getenv("ROOT2H5_NODE_MODULES")
	if modules == "" {
		absent(t, "ROOT2H5_NODE_MODULES to name a node_modules folder with jsfive")
	}
	return Run(t, "env", append([]string{"NODE_PATH=" + modules, "node", "-e", script}, args...)...)
}
