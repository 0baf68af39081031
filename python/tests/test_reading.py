import base64
import json
import subprocess

import awkward as ak
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import uproot

import root2h5


def assert_same(got, want):
    """Compares types and bits, so that NaN equals NaN."""
    assert str(got.type) == str(want.type)
    assert repr(got.tolist()) == repr(want.tolist())


def test_nanoaod_equals_uproot(nano):
    got = root2h5.open(nano).arrays()
    want = uproot.open(nano)["Events"].arrays()
    assert got.fields == want.fields
    for name in want.fields:
        assert_same(got[name], want[name])


def equals_json(value, printed):
    """In JSON, an optional is a list of 0 or 1 values."""
    if value is None:
        return printed == []
    return equals_value(value, printed) or (isinstance(printed, list) and len(printed) == 1 and equals_value(value, printed[0]))


def equals_value(value, printed):
    if isinstance(value, list) != isinstance(printed, list):
        return False
    if isinstance(value, dict):
        # dump leaves out a product that has ended
        return all(equals_json(item, printed[name]) if name in printed else item is None for name, item in value.items())
    if isinstance(value, list):
        return len(value) == len(printed) and all(map(equals_json, value, printed))
    if isinstance(value, bytes):
        return value == (base64.b64decode(printed["base64"]) if isinstance(printed, dict) else printed.encode())
    if isinstance(value, float):
        with np.errstate(over="ignore"):
            return value in (float(printed), np.float32(printed)) or (np.isnan(value) and printed == "NaN")
    return value == printed


@pytest.mark.parametrize(
    ("name", "tree"),
    [
        ("cms_model", "Events"),
        ("containers", None),
        ("leaves_zstd", None),
        ("values", None),
        ("late", None),
        ("pointers_split99", "Pointers"),
        ("ragged", "Uneven"),
        ("irregular", "Disagreeing"),
    ],
)
def test_all_ways_of_reading_agree(binary, testdata, name, tree):
    path = testdata / f"{name}.root"
    lines = subprocess.check_output([binary, "dump", path, *(["--tree", tree] if tree else [])]).splitlines()
    dataset = root2h5.open(path, tree)
    events = dataset.arrays()
    assert ak.validity_error(events) == ""
    assert equals_json(events.tolist(), [json.loads(line) for line in lines])
    step = len(events) // 3 + 1
    chunks = list(dataset.iterate(step))
    assert sum(map(len, chunks)) == len(events) == dataset.num_entries
    for i, chunk in enumerate(chunks):
        assert_same(chunk, events[i * step : (i + 1) * step])


@pytest.mark.parametrize("options", [{"compress": "zstd"}, {"layout": "packed"}, {"compress": "lz4", "layout": "products"}, {"store": "npy"}])
def test_conversions_need_no_plugin(nano, tmp_path, options):
    root2h5.convert(nano, tmp_path / "out", keep="Muon_*", **options)
    assert_same(root2h5.open(tmp_path / "out").arrays(), root2h5.open(nano).arrays(keep="Muon_*"))


@pytest.mark.parametrize("name", ["nano", "cms_model", "containers", "late"])
def test_many_record_batches_equal_one(binary, testdata, name):
    path = testdata / f"{name}.root"
    whole = root2h5.open(path).arrays()
    in_pieces = root2h5.Dataset([str(path)], {"batch": 3})
    assert_same(in_pieces.arrays(), whole)
    assert_same(list(in_pieces.iterate(5))[1], whole[5:10])
    stream = subprocess.check_output([binary, "dump", path, "--format", "arrow", "--batch", "3"])
    table = pa.ipc.open_stream(stream).read_all()
    table.validate(full=True)
    assert repr(pl.read_ipc_stream(stream).to_dicts()) == repr(table.to_pylist())  # Polars has a reader of its own


def test_selection(nano):
    whole = root2h5.open(nano).arrays()[5:40]
    dataset = root2h5.open([nano]).select(cut="nMuon >= 2")
    got = dataset.arrays(keep=["event", "Muon_pt"], cut="nJet > 0", entries=slice(5, 40))
    assert_same(got.Muon_pt, whole.Muon_pt[(whole.nMuon >= 2) & (whole.nJet > 0)])
    assert "Jet_pt" not in got.fields


def test_no_rows_keep_their_types(nano):
    nothing = root2h5.open(nano).arrays(keep="Muon_*", cut="nMuon > 1000", zip=True)
    assert str(nothing.Muon.pt.type) == "0 * var * float32"
    assert list(root2h5.open(nano).iterate(cut="nMuon > 1000")) == []


def test_recipe_as_a_file_or_a_dict(nano, tmp_path, monkeypatch):
    monkeypatch.chdir(nano.parent)
    (tmp_path / "ht.yaml").write_text("define: {HT: sum(Jet_pt)}")
    from_file = root2h5.open(nano).arrays(cut="HT > 50", keep="HT", recipe=tmp_path / "ht.yaml")
    from_dict = root2h5.open([]).arrays(recipe={"files": [nano.name], "define": {"HT": "sum(Jet_pt)"}, "cut": "HT > 50", "keep": ["HT"]})
    assert_same(from_dict, from_file)
    ht = ak.sum(root2h5.open(nano).arrays().Jet_pt, axis=1).to_numpy()
    assert np.allclose(from_file.HT.to_numpy(), ht[ht > 50])


def test_zip(nano):
    flat = root2h5.open(nano).arrays()
    zipped = root2h5.open(nano).arrays(zip=True)
    assert_same(zipped.Muon.pt, flat.Muon_pt)
    assert zipped.Muon.ndim == 2
    assert {"Muon", "nMuon", "MET_pt"} <= set(zipped.fields)
    assert "Muon_pt" not in zipped.fields


def test_lists_of_unequal_lengths_are_not_zipped(tmp_path):
    root2h5.convert(pa.table({"a_x": [[1], [2, 3]], "a_y": [[4], [5, 6]], "b_x": [[1], []], "b_y": [[], [1]]}), tmp_path / "out.h5")
    assert root2h5.open(tmp_path / "out.h5").arrays(zip=True).fields == ["a", "b_x", "b_y"]


def test_data_frames_take_a_dataset(nano, tmp_path):
    events = root2h5.open(nano).select(keep=["nMuon", "Muon_pt"])
    muons = int(ak.sum(events.arrays().nMuon))
    assert pd.DataFrame.from_arrow(events).nMuon.sum() == muons
    assert pl.DataFrame(events)["Muon_pt"].list.len().sum() == muons
    assert duckdb.sql("select sum(len(Muon_pt)) from events").fetchone() == (muons,)
    root2h5.convert(pl.DataFrame(events), tmp_path / "out.h5")
    assert_same(root2h5.open(tmp_path / "out.h5").arrays(), events.arrays())


def test_duckdb_queries_parquet(binary, testdata, tmp_path):
    source = testdata / "cms_model.root"
    subprocess.run([binary, "export", source, "-o", tmp_path / "out.parquet"], check=True)
    product = "edmtestThings_Thing__TESTOUTPUT."
    got = duckdb.sql(f"""select sum(thing.a) from (select unnest("{product}".obj) as thing from '{tmp_path}/out.parquet')""").fetchone()
    assert got == (ak.sum(root2h5.open(source).arrays(keep=product)[product].obj.a),)


def test_many_inputs_and_odd_names(nano, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [f"{start}{i}{'x' * 200}.arrows" for i in range(60) for start in ("-", "#")]
    for i, name in enumerate(names):
        table = pa.table({"i": [i]})
        with pa.ipc.new_stream(name, table.schema) as writer:
            writer.write_table(table)
    assert root2h5.open(names[:2]).arrays().i.tolist() == [0, 1]
    assert root2h5.open(names).arrays().i.tolist() == list(range(120))
