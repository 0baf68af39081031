package wholefile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func existingOutput(t *testing.T) (name string, opened *os.File) {
	name = filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.WriteFile(name, []byte("content"), 0o600))
	opened, err := os.Open(name)
	require.NoError(t, err)
	t.Cleanup(func() { opened.Close() })
	return name, opened
}

func TestReadersAndAppendsHeedEachOther(t *testing.T) {
	t.Setenv("HDF5_USE_FILE_LOCKING", "BEST_EFFORT")
	name, reader := existingOutput(t)
	_, unlock, err := LockForReading(reader)
	require.NoError(t, err)
	_, err = NewClaim(name, Extend, "")
	require.ErrorIs(t, err, ErrInUse)
	unlock()

	claim, err := NewClaim(name, Extend, "")
	require.NoError(t, err)
	defer claim.Release(false)
	_, _, err = LockForReading(reader)
	require.ErrorIs(t, err, ErrInUse)

	t.Setenv("HDF5_USE_FILE_LOCKING", "FALSE")
	size, _, err := LockForReading(reader)
	require.NoError(t, err)
	require.EqualValues(t, len("content"), size)
}

func TestAppendsExcludeEachOtherWithLockingOff(t *testing.T) {
	name, other := existingOutput(t)
	for _, settings := range [][2]string{{"FALSE", "FALSE"}, {"0", ""}, {"", "FALSE"}} {
		t.Setenv("HDF5_USE_FILE_LOCKING", settings[0])
		first, err := NewClaim(name, Extend, "")
		require.NoError(t, err)
		t.Setenv("HDF5_USE_FILE_LOCKING", settings[1])
		_, err = NewClaim(name, Extend, "")
		require.ErrorIs(t, err, ErrInUse)
		first.Release(false)
	}
	require.NoError(t, lockFile(other, exclusive))
	claim, err := NewClaim(name, Extend, "")
	require.NoError(t, err)
	claim.Release(false)
	require.NoFileExists(t, PartialName(name))
}
