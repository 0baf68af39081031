"""Makes awkward arrays of the tables that root2h5 writes.

ak.from_arrow would make every value optional, and each of its releases works with only some releases of pyarrow.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import awkward as ak
import numpy as np
import pyarrow as pa
from awkward import contents

from ._buffers import bits_of, numbers_of, offsets_of
from ._stream import note_of


def events_of(table: pa.Table, *, zipped: bool) -> ak.Array:
    columns = dict(zip(table.schema.names, contents_of(table), strict=True))
    if zipped:
        columns = with_collections(columns, table.schema)
    return ak.Array(contents.RecordArray(list(columns.values()), list(columns), length=table.num_rows))


def contents_of(table: pa.Table) -> Iterator[contents.Content]:
    """Joins the chunks of each column. Lists that share their offsets in the stream also share them in the result."""
    shared = Offsets([])
    for field, column in zip(table.schema, table.columns, strict=True):
        if field.nullable or not pa.types.is_large_list(field.type) or column.num_chunks < 2:
            yield content_of(column.chunk(0) if column.num_chunks == 1 else column.combine_chunks(), field)
            continue
        chunks = column.chunks
        if shared.addresses != addresses_of(chunks):
            shared = Offsets(chunks)
        items = pa.concat_arrays([chunk.values.slice(start, count) for chunk, (start, count) in zip(chunks, shared.spans, strict=True)])
        yield contents.ListOffsetArray(shared.index, content_of(items, field.type.value_field))


def addresses_of(lists: list[pa.Array]) -> list[int]:
    return [chunk.buffers()[1].address for chunk in lists]


class Offsets:
    """The joined offsets of some chunks of lists. `spans` has the first item of each chunk, and the number of its items."""

    def __init__(self, chunks: list[pa.Array]) -> None:
        self.addresses = addresses_of(chunks)
        self.spans = []
        pieces = [np.zeros(1, np.int64)]
        total = 0
        for offsets in map(offsets_of, chunks):
            start = int(offsets[0])
            count = int(offsets[-1]) - start
            self.spans.append((start, count))
            pieces.append(offsets[1:] + (total - start))
            total += count
        self.index = ak.index.Index64(np.concatenate(pieces))


def content_of(array: pa.Array, field: pa.Field) -> contents.Content:
    if pa.types.is_null(array.type):  # a class without members
        return contents.RecordArray([], [], length=len(array))
    values = values_of(array)
    if not field.nullable:
        return values
    valid = bits_of(array.buffers()[0], array) if array.null_count else np.ones(len(array), np.bool_)
    return contents.ByteMaskedArray(ak.index.Index8(valid.view(np.int8)), values, valid_when=True)


def values_of(array: pa.Array) -> contents.Content:
    """Returns the values of an array, whatever lies under its nulls."""
    kind = array.type
    if pa.types.is_struct(kind):
        members = [content_of(array.field(i), field) for i, field in enumerate(kind)]
        return contents.RecordArray(members, [field.name for field in kind], length=len(array))
    if pa.types.is_fixed_size_list(kind):
        items = array.values.slice(array.offset * kind.list_size, len(array) * kind.list_size)
        return contents.RegularArray(content_of(items, kind.value_field), kind.list_size, zeros_length=len(array))
    if pa.types.is_primitive(kind):
        return contents.NumpyArray(numbers_of(array))

    offsets = offsets_of(array)
    start, stop = int(offsets[0]), int(offsets[-1])
    index = ak.index.Index64(offsets - start if start else offsets)
    if pa.types.is_large_list(kind):
        return contents.ListOffsetArray(index, content_of(array.values.slice(start, stop - start), kind.value_field))
    whole, item = ("string", "char") if pa.types.is_large_string(kind) else ("bytestring", "byte")
    text = np.frombuffer(array.buffers()[2] or b"", np.uint8)[start:stop]
    return contents.ListOffsetArray(index, contents.NumpyArray(text, parameters={"__array__": item}), parameters={"__array__": whole})


def collection_of(field: pa.Field) -> str:
    """Returns Jet for Jet_pt, and Proton_multiRP for Proton_multiRP_xi if its counter is nProton_multiRP."""
    counted: str = note_of(field).get("counter", "").removeprefix("n")
    if counted and field.name.startswith(counted + "_"):
        return counted
    prefix, _, member = field.name.partition("_")
    return str(prefix) if member else ""


def with_collections(columns: dict[str, contents.Content], schema: pa.Schema) -> dict[str, contents.Content]:
    """Replaces lists with one prefix and equal lengths, such as Jet_pt and Jet_eta, with one list of records."""
    groups: dict[str, list[str]] = defaultdict(list)
    for field in schema:
        if pa.types.is_large_list(field.type) or pa.types.is_fixed_size_list(field.type):
            groups[collection_of(field)].append(field.name)
    collection_at = {}
    for collection, names in groups.items():
        if collection and collection not in columns and all(have_same_lengths(columns[names[0]], columns[name]) for name in names):
            collection_at.update(dict.fromkeys(names, collection))

    result: dict[str, contents.Content] = {}
    for name, column in columns.items():
        collection = collection_at.get(name, "")
        if not collection:
            result[name] = column
        elif collection not in result:
            names = groups[collection]
            members = [member.removeprefix(collection + "_") for member in names]
            result[collection] = column.copy(content=contents.RecordArray([columns[member].content for member in names], members))
    return result


def have_same_lengths(a: contents.Content, b: contents.Content) -> bool:
    if isinstance(a, contents.RegularArray) and isinstance(b, contents.RegularArray):
        return bool(a.size == b.size)
    if isinstance(a, contents.ListOffsetArray) and isinstance(b, contents.ListOffsetArray):
        return a.offsets is b.offsets or np.array_equal(a.offsets.data, b.offsets.data)
    return False
