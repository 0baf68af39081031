package layout_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

var packed = layout.Options{Layout: layout.Packed, EventTree: []string{"Events"}, Compression: layout.DefaultCompression}

func TestH5pyReadsPackedAsHEPCCEDoes(t *testing.T) {
	id := schema.RecordOf("", field("run_", schema.Of(schema.Uint32)), field("luminosityBlock_", schema.Of(schema.Uint32)),
		field("event_", schema.Of(schema.Uint64)))
	edm, nano, bare := eventstest.NewSource("Events", 2), eventstest.NewSource("Events", 2), eventstest.NewSource("Events", 2)
	edm.Add("EventAuxiliary", schema.RecordOf("", field("id_", id)), values{values{7, 8, 5}}, values{values{9, 9, uint64(math.MaxUint64)}})
	nano.Add("run", schema.Of(schema.Uint32), 7, 9)
	nano.Add("luminosityBlock", schema.Of(schema.Uint32), 8, 9)
	nano.Add("event", schema.Of(schema.Uint64), 5, uint64(math.MaxUint64))
	for tree, want := range map[*eventstest.Source]string{edm: "7, 8, [5, 2**64 - 1]", nano: "7, 8, [5, 2**64 - 1]", bare: "0, 0, [0, 1]"} {
		for _, name := range []string{"a", "a_sz", "Event_IDs"} {
			tree.Add(name, schema.Of(schema.Uint8), 200, 3).Class = "unsigned char"
		}
		data := inSteps(t, packed, tree, 0, 0, 1, 2)
		layouttest.RequireSame(t, layouttest.File(t, packed, tree), data)
		oracle.Python(t, prelude+`
lumi = f["Lumi"]
same(lumi, f["Events"])
same((lumi.attrs["run"], lumi.attrs["lumisec"], lumi["Event_IDs"][...].tolist()), (`+want+`))
for name in "a", "a%5Fsz", "%45vent_IDs":
    same((lumi[name].dtype, lumi[name][...].tobytes(), lumi[name + "_sz"][...].tolist()), ("i1", b"\xcc\xc8\x03", [2, 3]))
    same((lumi[name].attrs["classname"], h5py.check_string_dtype(lumi[name].attrs.get_id("classname").dtype).length), ("unsigned char", None))
`, save(t, data))
	}
}

func TestEditedLumiIsNoticed(t *testing.T) {
	for line, want := range map[string]error{
		`f["Lumi/Event_IDs"][1] = 9`: layout.ErrChecksum, `f["Lumi"].attrs["run"] = 9`: layout.ErrAltered, `del f["Lumi"]`: layout.ErrAltered,
	} {
		path := save(t, write(t, packed, 2, sample(), eventstest.NewSource("Lumi", 0)))
		require.NoError(t, open(t, load(t, path)).Check())
		oracle.Python(t, "import h5py, sys\nwith h5py.File(sys.argv[1], 'r+') as f: "+line, path)
		require.ErrorIs(t, open(t, load(t, path)).Check(), want, line)
	}
}
