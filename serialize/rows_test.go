package serialize_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

func TestAppendRowsEqualsAppend(t *testing.T) {
	type values = []any
	long := slices.Repeat(values{-200}, 16)
	for _, column := range []events.Column{
		eventstest.ColumnOf(schema.Of(schema.Bool), true, false, true),
		eventstest.ColumnOf(schema.Of(schema.Float32), 1.5, 0, 2),
		eventstest.ColumnOf(schema.Of(schema.Float64), 1.5, 0, 2),
		eventstest.ColumnOf(schema.Of(schema.Int8), 1, -1, -128, 127),
		eventstest.ColumnOf(schema.Of(schema.Int64), 0, 200, 300, 70000, int64(1<<40), -5, -100, -300, -70000, int64(-1<<40), 1),
		eventstest.ColumnOf(schema.ListOf(schema.Of(schema.Int16)), values{1}, values{}, long, long[1:]),
		eventstest.ColumnOf(schema.Of(schema.String), "a", "", "bc"),
	} {
		encoder := serialize.NewMsgPack(column.Type)
		n := len(column.Ends)
		if column.Type.Kind.IsNumber() {
			n = len(column.Data) / column.Type.Width()
		}
		for _, limit := range []int{1, 12, 1000} {
			for first := 0; first < n; {
				var rows events.Column
				require.NoError(t, serialize.AppendRows(encoder, &rows, &column, first, n, limit))
				require.NotEmpty(t, rows.Ends)
				for i := range rows.Ends {
					want, err := encoder.Append(nil, &column, first+i)
					require.NoError(t, err)
					require.Equal(t, want, rows.Bytes(i), "%v, row %d", column.Type, first+i)
				}
				first += len(rows.Ends)
			}
		}
	}
}
