"""What pyarrow gets from the stream equals what h5py gets from the conversion. ROOT2H5_CORPUS names more files to try."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path
from urllib.parse import unquote_to_bytes

import h5py
import numpy as np
import pyarrow as pa
import pytest

from conftest import CHECKOUT

FIXTURES = ["nano", "cms_model", "classes_split99", "containers", "pointers_split0", "ragged", "late", "opaque", "values", "irregular"]
FILES = [CHECKOUT / "testdata" / f"{name}.root" for name in FIXTURES]
if "ROOT2H5_CORPUS" in os.environ:
    FILES += sorted(Path(os.environ["ROOT2H5_CORPUS"]).rglob("*.root"))


def leaf(levels, values):
    return tuple(np.asarray(lengths, "i8").tobytes() for lengths in levels), values.dtype.str, values.tobytes()


def stored_leaves(node, path=(), levels=()):
    """Yields the path of each column of numbers, with the lengths of the lists around it and its values."""
    if isinstance(node, h5py.Dataset):
        yield path, leaf(levels, node[...])
    elif "cumulative_length" in node:
        lengths = np.diff(node["cumulative_length"][...].astype("i8"), prepend=0)
        if "flattened_data" in node:
            yield from stored_leaves(node["flattened_data"], path, (*levels, lengths))
    else:
        for name, child in node.items():
            yield from stored_leaves(child, (*path, unquote_to_bytes(name)), levels)


def streamed_leaves(array, field, path, levels=()):
    """Is stored_leaves for Arrow, where an optional is a value or a null, and in HDF5 a list of 0 or 1 values."""
    kind = array.type
    if pa.types.is_null(kind):
        return
    if field.nullable:
        levels = (*levels, array.is_valid().to_numpy(zero_copy_only=False))
        array = array.drop_null()
    if pa.types.is_struct(kind):
        for i, member in enumerate(kind):
            yield from streamed_leaves(array.field(i), member, (*path, unquote_to_bytes(member.name)), levels)
    elif pa.types.is_large_list(kind):
        yield from streamed_leaves(array.flatten(), kind.value_field, path, (*levels, np.diff(array.offsets)))
    elif pa.types.is_fixed_size_list(kind):
        yield from streamed_leaves(array.flatten(), kind.value_field, path, levels)
    elif pa.types.is_primitive(kind):
        yield path, leaf(levels, array.to_numpy(zero_copy_only=False))
    else:
        texts = array.cast(pa.large_binary()).to_pylist()
        yield path, leaf((*levels, list(map(len, texts))), np.frombuffer(b"".join(texts), "u1"))


def table_leaves(table):
    for field, column in zip(table.schema, table.columns, strict=True):
        array = column.combine_chunks()
        note = json.loads(field.metadata[b"root2h5"])
        if note.get("padded"):  # the nulls after the end of a product that is shorter than the table
            array = array[: note["entries"]]
            field = field.with_nullable(False)
        yield from streamed_leaves(array, field, (unquote_to_bytes(field.name),))


def counted(leaves):
    """Leaves out the name "value", which a list with companions has in Arrow and not in HDF5."""
    return Counter((tuple(name for name in path if name != b"value"), content) for path, content in leaves)


@pytest.mark.parametrize("source", FILES, ids=lambda path: path.stem)
def test_stream_equals_hdf5(binary, source, tmp_path):
    subprocess.run([binary, "convert", source, "-o", tmp_path / "out.h5"], check=True)
    trees = json.loads(subprocess.check_output([binary, "ls", "--json", tmp_path / "out.h5"]))["trees"]
    with h5py.File(tmp_path / "out.h5") as file:
        for path in (tree["path"] for tree in trees):
            table = pa.ipc.open_stream(subprocess.check_output([binary, "dump", source, "--tree", path, "--format", "arrow"])).read_all()
            table.validate(full=True)
            streamed = counted(table_leaves(table))
            stored = counted(stored_leaves(file[path]))
            assert [name for name, _ in (streamed - stored) + (stored - streamed)] == [], path
