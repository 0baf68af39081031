package edm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
)

func record(namesAndTypes ...any) *schema.Type {
	t := schema.RecordOf("")
	for i := 0; i < len(namesAndTypes); i += 2 {
		t.Fields = append(t.Fields, schema.Field{Name: namesAndTypes[i].(string), Type: namesAndTypes[i+1].(*schema.Type)})
	}
	return t
}

func TestPathsAreRightAcrossBlocks(t *testing.T) {
	const entries, menuChange = 2*blockEntries + 100, blockEntries + 7
	results := record("present", schema.Of(schema.Bool), "obj", record(
		"paths_", schema.ListOf(record("status_", schema.Of(schema.Uint16))), "names_", schema.ListOf(schema.Of(schema.String))))
	var rows []any
	for entry := range entries {
		name := "HLT_Early_v1"
		if entry >= menuChange {
			name = "HLT_Late_v12"
		}
		rows = append(rows, []any{entry%10 != 0, []any{[]any{[]any{entry % 4}}, []any{name}}})
	}
	tree := eventstest.NewSource(Events, entries)
	tree.Add(triggerPrefix+"HLT.", results, rows...)
	view := NewView(tree)
	require.NoError(t, NewFile(t.Context(), func(string) (events.Source, error) { return nil, nil }, func(events.Source) {}).AddTriggers(view, true))
	require.Equal(t, 2, productIndex(view, "HLT_Late"))

	for range 2 {
		loaded, err := eventstest.Load(view, 333)
		require.NoError(t, err)
		for entry := range entries {
			fired := entry%10 != 0 && entry%4 == 1
			require.Equal(t, fired && entry < menuChange, loaded.Columns[1].Data[entry] == 1, entry)
			require.Equal(t, fired && entry >= menuChange, loaded.Columns[2].Data[entry] == 1, entry)
		}
		clear(view.added[0].path.decisions.blocks) // as if the file were too large to keep
	}
}

func TestOldIndexIsRenumbered(t *testing.T) {
	number := schema.Of(schema.Int64)
	index := record("entries_", schema.ListOf(record("lumi_", number, "event_", number, "entry_", number)))
	tree := eventstest.NewSource(MetaData, 1)
	tree.Add("FileIndex", index, []any{[]any{[]any{0, 0, 0}, []any{1, 0, 0}, []any{1, 5, 0}, []any{1, 6, 1}}}).Class = oldIndexClass
	after := func(first, skipped int64) RowMap {
		return func(r events.Range) events.Range {
			return events.Range{Start: first + max(0, r.Start-skipped), End: first + max(0, r.End-skipped)}
		}
	}
	loaded, err := eventstest.Load(RenumberIndex(tree, Rows{Events: after(30, 1), LuminosityBlocks: after(20, 0), Runs: after(10, 0)}), 1)
	require.NoError(t, err)
	var rows []int64
	eachItem(memberColumn(&loaded.Columns[0], "entries_"), func(item value) { rows = append(rows, item.member("entry_").int()) })
	assert.Equal(t, []int64{10, 20, noEntry, 30}, rows)
}
