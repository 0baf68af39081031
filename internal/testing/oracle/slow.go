package oracle

import (
	"os"
	"testing"
)

// Slow skips a test outside CI, so that go test ./... stays quick.
func Slow(t testing.TB) {
	t.Helper()
	if os.Getenv("CI") == "" {
		t.Skip("it is slow; set CI=true to run it")
	}
}
