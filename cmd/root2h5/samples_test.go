package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The fixtures of whole jobs. The id of an event in them is mark plus its number.
const (
	jobs = testdata + "jobs/"
	mark = 0x5A5A0000
)

func contents(t *testing.T, name string) []byte {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return data
}

func save(t *testing.T, name string, data []byte) string {
	require.NoError(t, os.WriteFile(name, data, 0o600))
	return name
}

// withID returns a fixture in which one event has another id.
func withID(t *testing.T, data []byte, event, id int) []byte {
	old, changed := binary.BigEndian.AppendUint32(nil, uint32(mark+event)), binary.BigEndian.AppendUint32(nil, uint32(id))
	require.True(t, bytes.Contains(data, old))
	return bytes.ReplaceAll(data, old, changed)
}

// renumbered returns a fixture whose ten events have the ids from 10k on. It keeps its UUID and size.
func renumbered(t *testing.T, fixture string, k int) []byte {
	data := contents(t, jobs+fixture)
	for event := range 10 {
		data = withID(t, data, event, 10*k+event)
	}
	return data
}

// sample saves a renumbered fixture with a UUID of its own.
func sample(t *testing.T, dir, fixture string, k int) string {
	const uuidAt = 47
	data := renumbered(t, fixture, k)
	binary.BigEndian.PutUint32(data[uuidAt:], uint32(k))
	return save(t, filepath.Join(dir, fmt.Sprintf("%d.root", k)), data)
}

// released returns a copy of an output of the first release.
func released(t *testing.T, name string) string {
	unzipped, err := gzip.NewReader(bytes.NewReader(contents(t, testdata+"golden/jobs/"+name+".h5.gz")))
	require.NoError(t, err)
	data, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	return save(t, newOutput(t), data)
}

func newOutput(t *testing.T) string { return filepath.Join(t.TempDir(), "out.h5") }

// refused runs a command that has to fail for trouble, and returns its message.
func refused(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, code := command(t, args...)
	require.Equal(t, exitTrouble, code, stdout+stderr)
	return stderr
}

// valuesOf returns a product's value in each entry of a tree.
func valuesOf[T any](t *testing.T, file, tree, product string) []T {
	t.Helper()
	values := []T{}
	for line := range strings.Lines(succeed(t, "dump", file, "--tree", tree, "--keep", product)) {
		var entry map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(line), &entry))
		var value T
		require.NoError(t, json.Unmarshal(entry[product], &value))
		values = append(values, value)
	}
	return values
}

func idsOf(t *testing.T, file string) []int { return valuesOf[int](t, file, "Events", "id") }

// fillsOf returns the number of entries in a histogram.
func fillsOf(t *testing.T, file, histogram string) int {
	var line struct{ Value struct{ Fills float64 } }
	require.NoError(t, json.Unmarshal([]byte(succeed(t, "dump", file, "--tree", histogram)), &line))
	return int(line.Value.Fills)
}

func span(from, to int) []int {
	numbers := []int{}
	for n := from; n < to; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}
