package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inEmptyDirectory moves to a directory that has a parent to itself, and returns the fixture with unruly names.
func inEmptyDirectory(t *testing.T) string {
	input, err := filepath.Abs(testdata + "unruly.root")
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "work")
	require.NoError(t, os.Mkdir(dir, 0o700))
	t.Chdir(dir)
	return input
}

func assertPlain(t *testing.T, text string) {
	t.Helper()
	assert.True(t, utf8.ValidString(text), "%q", text)
	assert.False(t, strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !strconv.IsGraphic(r) }), "%q", text)
	assert.NotContains(t, text, "two\nlines")
}

func TestNamesStayTextInTheTerminal(t *testing.T) {
	input := inEmptyDirectory(t)
	assertPlain(t, succeed(t, "convert", input, "-o", "all.h5"))
	assertPlain(t, succeed(t, "convert", input, "-o", "all.npy", "--store", "npy"))
	assertPlain(t, succeed(t, "convert", input, "-o", "part.h5", "--keep", "two*,*</*,del*"))
	for _, file := range []string{input, "all.h5", "all.npy"} {
		for _, args := range [][]string{
			{"ls"}, {"ls", "--json"}, {"dump", "--tree", "*"}, {"plot", "*", "--overlay"}, {"plot", "\x1b[1mlabels"},
			{"export", "-o", "out.root", "--force", "--tree", "Events", "--keep", "two*"},
		} {
			assertPlain(t, succeed(t, append([]string{args[0], file}, args[1:]...)...))
		}
		for _, args := range [][]string{{"ls", "--keep", "wipe"}, {"plot", "\x1b[2Jwip"}, {"export", "-o", "never.root"}} {
			_, stderr, code := command(t, append([]string{args[0], file}, args[1:]...)...)
			assert.Equal(t, exitTrouble, code, args)
			assertPlain(t, stderr)
		}
	}
	assertPlain(t, succeed(t, "verify", input, "part.h5")+succeed(t, "verify", "all.npy"))
	assert.Contains(t, succeed(t, "ls", input), `  \x1b[2Jwipe\a `)

	var event map[string]any
	require.NoError(t, json.Unmarshal([]byte(succeed(t, "dump", input, "--entries", "3:")), &event))
	assert.EqualValues(t, 3, event["\u009b1m\u202eright"])
	assert.Equal(t, "Events/\u009b1m\u202eright", productsOf(t, input)[3].Name)

	assert.Len(t, namesIn(t, ".."), 1)
	assert.ElementsMatch(t, []string{"all.h5", "all.npy", "part.h5", "out.root"}, namesIn(t, "."))
	require.NoError(t, fs.WalkDir(os.DirFS("all.npy"), ".", func(path string, _ fs.DirEntry, err error) error {
		assertPlain(t, path)
		return err
	}))
	assert.FileExists(t, "all.npy/Events/..%2Fx.npy")
}

func TestNamesStayTextInPictures(t *testing.T) {
	input := inEmptyDirectory(t)
	picture := func(name string) []byte {
		succeed(t, "plot", input, "*", "\x1b[1mlabels", "-o", name)
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		return data
	}
	_, err := png.Decode(bytes.NewReader(picture("a.png")))
	require.NoError(t, err)
	assert.True(t, bytes.HasPrefix(picture("a.pdf"), []byte("%PDF")))

	var texts []string
	for svg := xml.NewDecoder(bytes.NewReader(picture("a.svg"))); ; {
		token, err := svg.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		if text, isText := token.(xml.CharData); isText {
			texts = append(texts, string(text))
		}
	}
	assert.Subset(t, texts, []string{"../x", `\x1b[2Jwipe\a`, `two\nlines`, `</text>&$\frac{(`, `\x1b[2Jfirst`, `\x1b[7maxis`})
	assert.Len(t, namesIn(t, ".."), 1)
	assert.Equal(t, []string{"a.pdf", "a.png", "a.svg"}, namesIn(t, "."))
}
