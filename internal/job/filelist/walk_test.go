//go:build unix

package filelist_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/job/filelist"
)

// makeTree makes ROOT files and links, which are given as "link>target", in a new current directory.
func makeTree(t *testing.T, names string) {
	root, err := os.ReadFile("../../../testdata/nano.root")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	for _, name := range strings.Fields(names) {
		name, target, isLink := strings.Cut(name, ">")
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		if isLink {
			require.NoError(t, os.Symlink(target, name))
		} else {
			require.NoError(t, os.WriteFile(name, root[:100], 0o600))
		}
	}
}

func assertExpands(t *testing.T, names, files, passedOver string) {
	t.Helper()
	gotFiles, gotPassedOver, err := filelist.Expand(strings.Fields(names))
	require.NoError(t, err)
	assert.Equal(t, files, strings.Join(gotFiles, " "))
	assert.Equal(t, passedOver, strings.Join(gotPassedOver, " "))
}

func TestROOTFilesAreKnownByTheirContent(t *testing.T) {
	makeTree(t, "d/a.rntpl d/b d/c.ROOT d/c/x.root d/.c.root.Xy12Ab d/.snapshot/b")
	for name, text := range map[string]string{
		"bad.root": "<html>", "empty": "", "list": "root://host//a.root\n", "short": "root", "tar": "root" + strings.Repeat("\x00", 96),
	} {
		require.NoError(t, os.WriteFile("d/"+name, []byte(text), 0o600))
	}
	require.NoError(t, syscall.Mkfifo("d/pipe", 0o600))
	assertExpands(t, "d", "d/a.rntpl d/b d/bad.root d/c/x.root d/c.ROOT",
		"d/.c.root.Xy12Ab d/.snapshot d/empty d/list d/pipe d/short d/tar")
	assertExpands(t, "d/.snapshot", "d/.snapshot/b", "")
}

func TestLinksAreFollowedOnce(t *testing.T) {
	makeTree(t, `d/v1/a.root far/away/b.root far/other.root single neighbour.root
		d/latest>v1 d/best.root>v1/a.root d/more>../far/away d/more2>../far/away d/one>../single
		d/v1/up>.. d/out>.. far/away/up>.. far/away/back>../../d d/self>self d/gone>nothing d/gone.root>nothing d/null>/dev/null`)
	assertExpands(t, "d", "d/gone.root d/more/b.root d/one d/v1/a.root",
		"d/best.root d/gone d/latest d/more/back d/more/up d/more2 d/null d/out d/self d/v1/up")
}

func TestGlobsPassOverHiddenNames(t *testing.T) {
	makeTree(t, "d/a.root d/._a.root d/.b.root.Xy12Ab d/x/c.root d/.old/c.root")
	require.NoError(t, syscall.Mkfifo("d/x/pipe", 0o600))
	assertExpands(t, "d/*.root", "d/a.root", "d/._a.root")
	assertExpands(t, "d/*.root d/._*", "d/a.root d/._a.root", "")
	assertExpands(t, "d/*/c.root", "d/x/c.root", "d/.old")
	assertExpands(t, "d/x*/", "d/x/c.root", "d/x/pipe")
	_, _, err := filelist.Expand([]string{"d/x/*/*"})
	require.ErrorContains(t, err, "names no ROOT file")
}

func TestWhatCannotBeReadIsAnError(t *testing.T) {
	if os.Getuid() == 0 {
		t.Log("permissions do not bind the superuser")
		return
	}
	makeTree(t, "d/a/x.root d/b/x.root e/x.root e/y")
	for _, name := range []string{"d/b", "e/y"} {
		require.NoError(t, os.Chmod(name, 0))
		defer func() { assert.NoError(t, os.Chmod(name, 0o700)) }()
	}
	for _, name := range []string{"d", "d/*/*.root", "e"} {
		_, _, err := filelist.Expand([]string{name})
		require.ErrorIs(t, err, fs.ErrPermission, name)
	}
}
