package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTuneReportsWhatItsFlagsGive(t *testing.T) {
	dir, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	input, picture, output := testdata+"nano.root", filepath.Join(dir, "tune.svg"), filepath.Join(dir, "out.h5")
	report := succeed(t, "tune", input, "--plot", picture)
	assert.Regexp(t, `^sample: 100 events(?s:.*)\nrecommended: (--.*|\(default\))\n$`, report)
	assert.NotContains(t, report, "failed")
	assert.FileExists(t, picture)
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)

	rows := regexp.MustCompile(`(?m)^(--.*?)  +(\S+)`).FindAllStringSubmatch(report, -1)
	require.Greater(t, len(rows), 8)
	for _, row := range rows {
		succeed(t, append([]string{"convert", input, "-o", output, "--force"}, strings.Fields(row[1])...)...)
		info, err := os.Stat(output)
		require.NoError(t, err)
		var megabytes float64
		_, err = fmt.Sscan(row[2], &megabytes)
		require.NoError(t, err)
		assert.InDelta(t, float64(info.Size())/1e6, megabytes, 0.006, row[1])
	}
}

func TestTuneNeedsEvents(t *testing.T) {
	_, stderr, code := command(t, "tune", testdata+"directories.root", "--tree", "NoEntries")
	assert.Equal(t, exitTrouble, code)
	assert.Contains(t, stderr, "no events")
}
