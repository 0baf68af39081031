package filelist_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/job/filelist"
)

func TestExpand(t *testing.T) {
	t.Chdir(t.TempDir())
	tree := fstest.MapFS{}
	for _, name := range strings.Fields("d/b.root d/a.root.1 d/0/c.root d/log.txt d/._b.root d/.trash/x.root x[1].root y.root z.root logs/a.txt") {
		tree[name] = &fstest.MapFile{}
	}
	require.NoError(t, os.CopyFS(".", tree))
	files, _, err := filelist.Expand([]string{"[zy].root", "d", "x[1].root", "absent.root", "https://localhost/a.root?x=*"})
	require.NoError(t, err)
	assert.Equal(t, strings.Fields("y.root z.root d/0/c.root d/a.root.1 d/b.root x[1].root absent.root https://localhost/a.root?x=*"), files)
	for _, name := range []string{"q*.root", "logs", "[.root"} {
		_, _, err := filelist.Expand([]string{name})
		require.ErrorContains(t, err, name)
	}
}

func TestReadListsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"a.root\nb c.root", "a.root\r\n\r\nb c.root\r\n", "\ufeff# runs\n  a.root\t\n\nb c.root \n", "a.root\rb c.root\r",
		"\xff\xfea\x00.\x00r\x00o\x00o\x00t\x00\n\x00b\x00 \x00c\x00.\x00r\x00o\x00o\x00t\x00",
	} {
		names, err := filelist.Read(strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, []string{"a.root", "b c.root"}, names, "%q", text)
	}
	for _, text := range []string{"", "# nothing\n", "root\x00\x00\xf9"} {
		_, err := filelist.Read(strings.NewReader(text))
		require.Error(t, err)
	}
}
