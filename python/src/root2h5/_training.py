"""Makes batches of numpy arrays from streams, in order or mixed."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ._buffers import DTYPES
from ._command import Error
from ._stream import Stream

Batch = dict[str, NDArray[Any]]


def length_of(batch: Batch) -> int:
    return len(next(iter(batch.values())))


def sliced(batch: Batch, start: int, stop: int | None) -> Batch:
    return {name: values[start:stop] for name, values in batch.items()}


def joined(batches: Sequence[Batch]) -> Batch:
    """Returns new arrays, which unlike Arrow's can be changed in place."""
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


class Column:
    """How a column of Arrow lies in memory. Working that out for every record batch would take as long as to read it."""

    def __init__(self, field: pa.Field) -> None:
        self.name: str = field.name
        self.nullable: bool = field.nullable
        self.shape: tuple[int, ...] = ()
        kind = field.type
        while pa.types.is_fixed_size_list(kind):
            self.shape += (kind.list_size,)
            kind = kind.value_type
        if not pa.types.is_primitive(kind):
            raise Error(f"{self.name} is not a number or a fixed array, so numpy cannot hold it; pad it or drop it")
        self.width = math.prod(self.shape)
        self.dtype = DTYPES.get(kind)  # None for bits

    def view(self, array: pa.Array) -> NDArray[Any]:
        if self.nullable and array.null_count:
            raise Error(f"{self.name} has no value in some rows, so numpy cannot hold it; drop it, or leave out those entries")
        rows = array.offset + len(array)
        buffer = array.buffers()[-1]
        if self.dtype is None:
            values = np.unpackbits(np.frombuffer(buffer, np.uint8), count=rows * self.width, bitorder="little").view(np.bool_)
            return values.reshape(rows, *self.shape)[array.offset :]
        return np.ndarray((rows, *self.shape), self.dtype, buffer)[array.offset :]


def numpy_chunks(stream: Stream) -> Iterator[Batch]:
    columns = [Column(field) for field in stream.schema]
    if not columns:
        raise Error("there is no product to make batches of")
    for batch in stream.batches():
        yield {column.name: column.view(array) for column, array in zip(columns, batch.columns, strict=True)}


def every_nth_row(chunks: Iterator[Batch], first: int, n: int) -> Iterator[Batch]:
    for chunk in chunks:
        rows = length_of(chunk)
        if first < rows:
            yield chunk if n == 1 else {name: values[first::n] for name, values in chunk.items()}
        first = (first - rows) % n


def of_size(chunks: Iterator[Batch], size: int) -> Iterator[Batch]:
    """Yields batches of so many rows, and then the rest."""
    pending: list[Batch] = []
    held = 0
    for chunk in chunks:
        pending.append(chunk)
        held += length_of(chunk)
        if held < size:
            continue
        rows = joined(pending)
        whole = held - held % size
        for start in range(0, whole, size):
            yield sliced(rows, start, start + size)
        pending = [sliced(rows, whole, None)]
        held -= whole
    if held:
        yield joined(pending)


@dataclass
class Lane:
    """The rows of one stretch of a dataset, of which `rows` are left. `head` has been read and not yet taken."""

    chunks: Iterator[Batch]
    rows: int
    head: Batch | None = None

    def peek(self) -> Batch:
        if self.head is None or length_of(self.head) == 0:
            self.head = next(self.chunks, None)
        if self.head is None:
            raise Error("an input has changed since its rows were counted")
        return self.head

    def take(self, rows: int) -> Iterator[Batch]:
        self.rows -= rows
        while rows > 0:
            head = self.peek()
            yield sliced(head, 0, rows)
            self.head = sliced(head, rows, None)
            rows -= length_of(head)

    def finish(self) -> None:
        """Reads the end of the stream, where the command may yet report an error."""
        if next(self.chunks, None) is not None or (self.head is not None and length_of(self.head) > 0):
            raise Error("an input has changed since its rows were counted")


def mixed(lanes: list[Lane], random: np.random.Generator) -> Iterator[Batch]:
    """Fills a buffer from all lanes, from each in proportion to its rows, and yields the buffer in a random order."""
    buffer_bytes = 64 << 20
    turns = 3
    lanes = [lane for lane in lanes if lane.rows > 0]
    if not lanes:
        return
    row_bytes = sum(values[:1].nbytes for values in lanes[0].peek().values())
    total = sum(lane.rows for lane in lanes)
    rounds = min(total, 1 + total * row_bytes // buffer_bytes)
    for rounds_left in range(rounds, 0, -1):
        # A command reads only a few megabytes ahead. With short turns, all keep working while one is being emptied.
        turns_left = range(rounds_left * turns, (rounds_left - 1) * turns, -1)
        pieces = [piece for left in turns_left for lane in lanes for piece in lane.take(lane.rows // left)]
        if not pieces:
            continue
        order = random.permutation(sum(map(length_of, pieces)))
        yield {name: np.concatenate([piece[name] for piece in pieces]).take(order, axis=0) for name in pieces[0]}
    for lane in lanes:
        lane.finish()
