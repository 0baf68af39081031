package main

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	undescribed = testdata + "undescribed.root"
	lender      = testdata + "lender.root"
)

func TestLentDescriptionsAreStoredForVerify(t *testing.T) {
	assert.Contains(t, succeed(t, "convert", undescribed, "-o", newOutput(t), "--keep", "cell"), "--streamers-from")

	copied := save(t, filepath.Join(t.TempDir(), "lender.root"), contents(t, lender))
	out := newOutput(t)
	assert.NotContains(t, succeed(t, "convert", undescribed, "-o", out, "--keep", "cell", "--streamers-from", copied), "opaque")
	require.NoError(t, os.Remove(copied))
	assert.NotContains(t, succeed(t, "verify", undescribed, out), "opaque")
	assert.Contains(t, refused(t, "ls", undescribed, "--streamers-from", copied), "--streamers-from: ")
	assert.Contains(t, refused(t, "ls", undescribed, "--streamers-from", out), "is not a ROOT file")
}

func TestInputsLendToEachOther(t *testing.T) {
	want := valuesOf[any](t, converted(t, undescribed, "--streamers-from", lender), "Events", "cell")
	flags := []string{"--missing", "fill", "--keep", "cell"}
	merged := converted(t, append(flags, undescribed, lender, "--ranks", "2")...)
	assert.Equal(t, want, valuesOf[any](t, merged, "Events", "cell"))
	succeed(t, "verify", undescribed, lender, merged)

	assert.Contains(t, refused(t, "dump", undescribed, "--cut", "cell"), "--streamers-from can lend")
	succeed(t, "ls", undescribed, lender, "--missing", "fill", "--tree", "Events", "--define", "copy = cell")

	appended := converted(t, lender)
	succeed(t, append([]string{"convert", undescribed, "-o", appended, "--append"}, flags...)...)
	assert.Equal(t, want, valuesOf[any](t, appended, "Events", "cell"))
	succeed(t, "verify", lender, undescribed, appended)
}

func TestFirstReleaseKeepsItsOpaqueValues(t *testing.T) {
	out := released(t, "undescribed")
	assert.Contains(t, succeed(t, "verify", undescribed, out), "opaque, not decoded: enums/")
	assert.Contains(t, refused(t, "convert", lender, "-o", out, "--append", "--streamers-from", lender), "first release")
}

func TestBasketsBesideTheInputAndInArchives(t *testing.T) {
	dir := t.TempDir()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, header := range []zip.FileHeader{{Name: "in/sibling.root"}, {Name: "in/sibling.baskets"}, {Name: "nano.root", Method: zip.Deflate}} {
		member, err := archive.CreateHeader(&header)
		require.NoError(t, err)
		_, err = member.Write(contents(t, testdata+filepath.Base(header.Name)))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	zipped := save(t, filepath.Join(dir, "all.zip"), data.Bytes())
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()

	want := succeed(t, "dump", testdata+"sibling.root")
	assert.Contains(t, want, `"there":`)
	for _, name := range []string{zipped + "#in/sibling.root", server.URL + "/all.zip?a=b#in/sibling.root"} {
		out := converted(t, name)
		assert.Equal(t, want, succeed(t, "dump", out), name)
		assert.Contains(t, succeed(t, "verify", testdata+"sibling.root", out), "lacks no event, product or key")
	}
	assert.Contains(t, succeed(t, "ls", zipped+"#0"), "here")
	assert.Contains(t, refused(t, "ls", zipped+"#in/siblin.root"), "did you mean in/sibling.root")
	assert.Contains(t, refused(t, "ls", zipped+"#nano.root"), "unzip it")

	alone := save(t, filepath.Join(dir, "sibling.root"), contents(t, testdata+"sibling.root"))
	for _, name := range []string{alone, server.URL + "/sibling.root"} {
		assert.Regexp(t, `not converted: Events/there .*sibling.baskets`, succeed(t, "convert", name, "-o", newOutput(t)))
	}
}
