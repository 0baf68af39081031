package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLateBranchJoinsAWholeOne(t *testing.T) {
	late, whole := testdata+"late.root", testdata+"late_never.root"
	const wantLate = `"id":4,"number":[],"n":[],"counted":[],"text":[],"vector":[],"unsplit":[],"split.":[],"hits":[]}`
	const wantWhole = `"id":4,"number":[104],"n":[1],"counted":[[4]],"text":["t4"],"vector":[[4]],` +
		`"unsplit":[{"a":4,"b":-4}],"split.":[{"a":4,"b":-4}],"hits":[[{"a":4,"b":-4}]]}`
	want := map[string]string{late: wantLate, whole: wantWhole}
	for _, flags := range [][]string{nil, {"--layout", "products", "--serializer", "root"}} {
		for _, inputs := range [][]string{{late, whole}, {whole, late}} {
			together, appended := filepath.Join(t.TempDir(), "a.h5"), filepath.Join(t.TempDir(), "b.h5")
			convert := func(args ...string) {
				succeed(t, append(append([]string{"convert", "--tree", "Events"}, flags...), args...)...)
			}
			convert(inputs[0], inputs[1], "-o", together)
			convert(inputs[0], "-o", appended)
			convert(inputs[1], "-o", appended, "--append")
			for _, out := range []string{together, appended} {
				succeed(t, "verify", out)
				assert.Contains(t, succeed(t, "dump", out, "--entries", "4:5"), want[inputs[0]])
				assert.Contains(t, succeed(t, "dump", out, "--entries", "16:17"), want[inputs[1]])
			}
		}
	}
}

func TestLateBranchUnderACut(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.h5")
	succeed(t, "convert", testdata+"late.root", "-o", out, "--tree", "Events", "--keep", "id,number",
		"--entries", "3:", "--cut", "id == 4 || any(number == 107)")
	//nolint:testifylint // lines of JSON are no JSON
	assert.Equal(t, `{"@tree":"Events","@entry":0,"id":4,"number":[],"source_entry":4}
{"@tree":"Events","@entry":1,"id":7,"number":[107],"source_entry":7}
`, succeed(t, "dump", out))
}
