"""Writes the Arrow streams in this directory, as another program would. Run it here, with pyarrow."""

import datetime
import decimal

import pyarrow as pa


def write(name, *batches, new=pa.ipc.new_stream, **options):
    with new(name, batches[0].schema, options=pa.ipc.IpcWriteOptions(**options)) as out:
        for batch in batches:
            out.write_batch(batch)


def dictionary(indices, values):
    return pa.DictionaryArray.from_arrays(pa.array(indices, pa.int8()), values)


long = "longer than a view holds inline"
types = pa.record_batch(
    {
        "null": pa.array([None, None]),
        "half": pa.array([-1.5, 2.0**-24], pa.float16()),
        "flag": [True, False],
        "maybe": [None, 7],
        "jets": [[{"pt": 1.5, "tag": None}, None], [{"pt": 2.5, "tag": "b"}]],
        "view": pa.array(["a", long], pa.string_view()),
        "blob": [b"\xff\x00", b""],
        "blob view": pa.array([b"", b"\x01"], pa.binary_view()),
        "hash": pa.array([b"ab", b"cd"], pa.binary(2)),
        "lists": pa.ListViewArray.from_arrays([1, 0], [2, 2], pa.array([1, 2, 3], pa.int16())),
        "pairs": pa.array([["a", "b"], ["c", "d"]], pa.list_(pa.large_string(), 2)),
        "vector": pa.array([[1, 2], [3, 4]], pa.list_(pa.float32(), 2)),
        "map": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int32())),
        "name": dictionary([1, 0], ["mu", None]),
        "viewed name": dictionary([0, 0], pa.array([long], pa.string_view())),
        "when": pa.array([1, -2], pa.timestamp("ms", "UTC")),
        "day": [datetime.date(1970, 1, 2), datetime.date(1970, 1, 1)],
        "took": pa.array([5, 6], pa.duration("ns")),
        "uuid": pa.array([bytes(16), bytes(16)], pa.uuid()),
    }
)
write("types.arrows", types)
write("types.arrow", types, new=pa.ipc.new_file, compression="zstd")

write(
    "deltas.arrows",
    pa.record_batch({"name": dictionary([0], ["e"])}),
    pa.record_batch({"name": dictionary([1, 0], ["e", "mu"])}),
    pa.record_batch({"name": dictionary([0], ["tau"])}),
    emit_dictionary_deltas=True,
)
jets = pa.schema({"jets": pa.list_(pa.struct({"btag": pa.int8()}))})
write("late_null.arrows", *[pa.record_batch([[[{"btag": x}]]], jets) for x in (1, None)])
write("decimal.arrows", pa.record_batch({"price": [decimal.Decimal("1.5")]}))
write("union.arrows", pa.record_batch({"either": pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])])}))
write("far.arrows", pa.record_batch({"when": pa.array([2**40], pa.timestamp("s"))}))
write("bomb.arrows", pa.record_batch({"text": dictionary([0] * 64, ["x" * 100])}))


def noted(name, kind, note):
    return pa.field(name, kind, metadata={"root2h5": note})


floats = pa.list_(pa.float32())
notes = pa.schema(
    [
        noted("Jet_pt", floats, '{"title": "in GeV", "class": "vector<float>", "counter": "nJet"}'),
        noted("Jet_eta", floats, '{"counter": "nJet"}'),
        noted("renamed", pa.float64(), '{"name": "before", "title": "cast", "type": {"kind": "int8"}}'),
    ],
    {"root2h5": '{"path": ["skim", "Jets"]}'},
)
write("notes.arrows", pa.record_batch([[[1]], [[2]], [3]], notes))
write("false_counter.arrows", pa.record_batch([[[1]], [[]], [3]], notes))
