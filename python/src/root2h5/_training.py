"""Makes batches of numpy arrays from streams, in order or mixed."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ._buffers import numbers_of
from ._command import Error

Batch = dict[str, NDArray[Any]]


def length_of(batch: Batch) -> int:
    return len(next(iter(batch.values())))


def sliced(batch: Batch, start: int, stop: int | None) -> Batch:
    return {name: values[start:stop] for name, values in batch.items()}


def joined(batches: Sequence[Batch]) -> Batch:
    """Returns new arrays, which unlike Arrow's can be changed in place."""
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def numpy_of(batch: pa.RecordBatch) -> Batch:
    arrays = {}
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        shape = [len(column)]
        while pa.types.is_fixed_size_list(column.type) and not column.null_count:
            shape.append(column.type.list_size)
            column = column.flatten()
        if column.null_count or not pa.types.is_primitive(column.type):
            raise Error(f"{name} is not a number or a fixed array in every row, so numpy cannot hold it; pad it or drop it")
        arrays[name] = numbers_of(column).reshape(shape)
    if not arrays:
        raise Error("there is no product to make batches of")
    return arrays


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

    chunks: Generator[Batch, None, None]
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
    lanes = [lane for lane in lanes if lane.rows > 0]
    if not lanes:
        return
    row_bytes = sum(values[:1].nbytes for values in lanes[0].peek().values())
    total = sum(lane.rows for lane in lanes)
    rounds = min(total, 1 + total * row_bytes // buffer_bytes)
    for rounds_left in range(rounds, 0, -1):
        pieces = [piece for lane in lanes for piece in lane.take(lane.rows // rounds_left)]
        if not pieces:
            continue
        order = random.permutation(sum(map(length_of, pieces)))
        yield {name: np.concatenate([piece[name] for piece in pieces]).take(order, axis=0) for name in pieces[0]}
    for lane in lanes:
        lane.finish()
