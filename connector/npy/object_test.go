package npy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/connector/npy"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
)

func TestObjectsAreDescribedAndChecked(t *testing.T) {
	record := schema.RecordOf("", schema.Field{Name: "a", Type: schema.Of(schema.Int32, 2)}, schema.Field{Name: "b", Type: schema.ListOf(schema.Of(schema.String))})
	name := filepath.Join(t.TempDir(), "objects.npy")
	w, err := npy.Create(name, npy.Options{})
	require.NoError(t, err)
	defer w.Discard()
	value := eventstest.ColumnOf(record, []any{[]any{1, 2}, []any{"x", "yz"}})
	require.NoError(t, w.AddObject(&events.Object{Path: []string{"plots", "h"}, Title: "100%", Value: value}))
	require.NoError(t, w.Close())

	d, err := npy.Open(name, npy.ReadOptions{})
	require.NoError(t, err)
	defer d.Close()
	require.Equal(t, "100%", d.Objects()[0].Title)
	require.EqualValues(t, 8+3, d.Objects()[0].Bytes)
	require.NoError(t, d.Check())
	require.NoError(t, os.WriteFile(filepath.Join(name, "plots/h/b/mine"), nil, 0o600))
	require.ErrorIs(t, d.Check(), npy.ErrAltered)
}
