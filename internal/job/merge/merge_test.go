package merge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

type values = []any

// adapted returns the JSON of each product's rows.
func adapted(source events.Source, products ...schema.Product) (rows []string, err error) {
	view, err := merge.Adapt(source, products, nil)
	if err != nil {
		return nil, err
	}
	loaded, err := eventstest.Load(view, 1)
	if err != nil {
		return nil, err
	}
	for i := range products {
		list := events.Column{Type: schema.ListOf(products[i].Type), Children: loaded.Columns[i : i+1]}
		list.End(int(view.Schema().Entries))
		rows = append(rows, string(serialize.AppendJSON(nil, &list, 0)))
	}
	return rows, nil
}

func listOf(kind schema.Kind) *schema.Type { return schema.ListOf(schema.Of(kind)) }

func TestAdaptWidensAndFills(t *testing.T) {
	source := eventstest.NewSource("Events", 2)
	source.Add("Jet_id", listOf(schema.Int16), values{-1, 7}, values{}).Counter = "nJet"
	source.Add("x", schema.Of(schema.Float32), 0.5, -2.0)
	rows, err := adapted(source,
		schema.Product{Name: "HLT_new", Type: schema.Of(schema.Bool)},
		schema.Product{Name: "Jet_new", Type: listOf(schema.Float32), Counter: "nJet"},
		schema.Product{Name: "Jet_id", Type: listOf(schema.Int32), Counter: "nJet"},
		schema.Product{Name: "Jet_own", Type: listOf(schema.Int8), Counter: "nJet_own"},
		schema.Product{Name: "Tau_pt", Type: listOf(schema.Float32), Counter: "nTau"},
		schema.Product{Name: "x", Type: schema.Of(schema.Float64)},
		schema.Product{Name: "next", Type: schema.Pointer})
	require.NoError(t, err)
	assert.Equal(t, []string{
		`[false,false]`, `[["NaN","NaN"],[]]`, `[[-1,7],[]]`, `[[0,0],[]]`, `[[],[]]`, `[0.5,-2]`,
		`[{"table":-1,"row":-1},{"table":-1,"row":-1}]`,
	}, rows)
}

func TestAdaptRefusesWhatDoesNotFit(t *testing.T) {
	source := eventstest.NewSource("Events", 3)
	source.Add("bits", listOf(schema.Int32), values{1}, values{}, values{2, -3})
	_, err := adapted(source, schema.Product{Name: "bits", Type: listOf(schema.Uint64)})
	require.ErrorContains(t, err, "bits: entry 2: -3 does not fit in uint64")
	_, err = adapted(source, schema.Product{Name: "bits", Type: listOf(schema.Int16)})
	require.ErrorContains(t, err, "does not fit in list<int16>")
}

func TestPointersFollowTheirTables(t *testing.T) {
	pointers := schema.ListOf(schema.Pointer)
	with := func(classes ...string) *schema.Type {
		tables := schema.RecordOf("")
		for _, class := range classes {
			tables.Fields = append(tables.Fields, schema.Field{Name: class, Type: listOf(schema.Int32)})
		}
		return schema.WithCompanions(pointers, schema.Field{Name: schema.TablesName, Type: tables})
	}
	merged := pointers
	for _, next := range []*schema.Type{with("A"), with("B"), pointers} {
		var err error
		merged, err = schema.Merge(merged, next)
		require.NoError(t, err)
	}
	require.True(t, merged.Equal(with("A", "B")), merged)

	source := eventstest.NewSource("Events", 1)
	source.Add("b", with("B"), values{values{values{0, 0}, values{-1, -1}}, values{values{42}}})
	source.Add("null", pointers, values{values{-1, -1}})
	rows, err := adapted(source, schema.Product{Name: "b", Type: merged}, schema.Product{Name: "null", Type: merged})
	require.NoError(t, err)
	assert.Equal(t, []string{
		`[{"value":[{"table":1,"row":0},{"table":-1,"row":-1}],"@objects":{"A":[],"B":[42]}}]`,
		`[{"value":[{"table":-1,"row":-1}],"@objects":{"A":[],"B":[]}}]`,
	}, rows)
}

func TestParametersAreGathered(t *testing.T) {
	for want, columns := range map[string][]events.Column{
		`[1,-2,3.5]`: {
			eventstest.ColumnOf(schema.Of(schema.Int16), 1), eventstest.ColumnOf(schema.Of(schema.Int32), -2),
			eventstest.ColumnOf(schema.Of(schema.Float32), 3.5),
		},
		`["a","","a"]`: {
			eventstest.ColumnOf(schema.Of(schema.String), "a"), eventstest.ColumnOf(schema.Of(schema.String), ""),
			eventstest.ColumnOf(schema.Of(schema.String), "a"),
		},
	} {
		all := &events.Object{Value: columns[0]}
		for _, next := range columns[1:] {
			var err error
			all, err = merge.Objects(all, &events.Object{Value: next})
			require.NoError(t, err)
		}
		assert.Equal(t, want, string(serialize.AppendJSON(nil, &all.Value, 0)))
	}
}

func TestGatheringReusesItsArray(t *testing.T) {
	for _, one := range []events.Column{
		eventstest.ColumnOf(schema.Of(schema.Float64), 1.5), eventstest.ColumnOf(schema.Of(schema.String), "v1.2.3"),
	} {
		const files = 5000
		all := &events.Object{Value: events.NewColumn(one.Type)}
		all.Value.AppendRows(&one, 0, 1)
		arrays := map[*byte]bool{}
		for range files {
			var err error
			all, err = merge.Objects(all, &events.Object{Value: one})
			require.NoError(t, err)
			values := &all.Value
			if values.Type.Kind == schema.List {
				values = values.Items()
			}
			arrays[&values.Data[0]] = true
		}
		assert.Less(t, len(arrays), 20)
	}
}
