package wholefile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestClaimHoldsAcrossTheCommit(t *testing.T) {
	for name, locking := range map[string]func(*os.File, lockKind) error{
		"with locks": lockFile,
		"without":    func(*os.File, lockKind) error { return errNoLocks },
	} {
		t.Run(name, func(t *testing.T) {
			lock = locking
			defer func() { lock = lockFile }()
			dir := t.TempDir()
			output := filepath.Join(dir, "out")
			requireTaken := func() {
				for _, intent := range []Intent{Keep, Replace, Extend} {
					_, err := NewClaim(output, intent, "")
					require.ErrorIs(t, err, ErrInUse)
				}
			}
			for range 2 { // to create it, and then to rewrite it
				claim, err := NewClaim(output, Extend, "")
				require.NoError(t, err)
				requireTaken()
				partial, err := claim.Partial()
				require.NoError(t, err)
				_, err = partial.WriteAt([]byte("content"), 0)
				require.NoError(t, err)
				require.NoError(t, claim.Commit())
				requireTaken()
				claim.Release(false)
			}
			left, err := os.ReadDir(dir)
			require.NoError(t, err)
			require.Len(t, left, 1)
		})
	}
}
