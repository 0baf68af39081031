package layout_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// Each script prints every attribute and dataset of a file as JSON, but for the values of variable-length rows.
const (
	dumpWithJSFive = `
const {File, Group} = require("jsfive"), all = {};
function visit(o, path) {
  const isRows = !(o instanceof Group) && o.dtype[0] == "VLEN_SEQUENCE";
  all[path] = {attrs: o.attrs, value: o instanceof Group || isRows ? null : o.value};
  if (o instanceof Group) for (const link of o.keys) visit(o.get(link), path + "/" + link);
}
visit(new File(new Uint8Array(require("fs").readFileSync(process.argv[1])).buffer, ""), "");
console.log(JSON.stringify(all));`
	dumpWithH5py = `
import h5py, json, numpy, sys
found = {}
def plain(v):
    if isinstance(v, bytes): return v.decode()
    return v if isinstance(v, str) else float(v)
def visit(o, path):
    found[path] = {"attrs": {name: plain(v) for name, v in o.attrs.items()}, "value": None}
    if isinstance(o, h5py.Group):
        for link in o: visit(o[link], path + "/" + link)
    elif h5py.check_vlen_dtype(o.dtype) != numpy.uint8:
        found[path]["value"] = [plain(v) for v in numpy.ravel(o[()])]
visit(h5py.File(sys.argv[1]), "")
print(json.dumps(found))`
)

func TestJSFiveReadsWhatH5pyReads(t *testing.T) {
	summary := schema.RecordOf("", field("edges", schema.Of(schema.Float64, 3)), field("fills", schema.Of(schema.Int64)),
		field("title", schema.Of(schema.String)), field("labels", schema.ListOf(schema.Of(schema.String))))
	object := &events.Object{
		Path: []string{"dir", "h"}, Value: eventstest.ColumnOf(summary, values{values{0, 0.5, 1}, 7, "µ", values{"a", ""}}),
	}
	for _, options := range []layout.Options{
		{Compression: layout.DefaultCompression, ChunkBytes: 16, AtRoot: true},
		{Layout: layout.Packed, EventTree: []string{"Events"}},
		{Layout: layout.Products, Compression: layout.DefaultCompression},
	} {
		var file image
		w := layout.NewWriter(&file, options)
		require.NoError(t, w.AddObject(object))
		require.NoError(t, w.SetAttributes(schema.Attributes{"energy": 13.6}))
		require.NoError(t, layouttest.Write(w, sample(), eventstest.NewSource("Runs", 0)))
		path := save(t, file.data)
		got := oracle.JSFive(t, dumpWithJSFive, path)
		require.Contains(t, got, `"value":[0,0.5,1]`)
		require.JSONEq(t, oracle.Python(t, dumpWithH5py, path), got, "%v", options.Layout)
	}
}
