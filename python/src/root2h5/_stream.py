"""Reads the Arrow stream of `root2h5 dump`."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from ._command import Command, Error, TypesChangedError


def note_of(described: pa.Schema | pa.Field) -> dict[str, Any]:
    """Returns what root2h5 says of a table or a column beyond Arrow's types."""
    note: dict[str, Any] = json.loads(described.metadata[b"root2h5"])
    return note


class Dump(Command):
    """One run of the command. Its batches end without an error only if they are complete."""

    def __init__(self, inputs: Sequence[str], options: Mapping[str, object], *, single_pass: bool) -> None:
        super().__init__("dump", inputs, {**options, "format": "arrow", "single_pass": single_pass})
        self.owner = os.getpid()
        with self.explained():
            self.reader = pa.ipc.open_stream(self.stdout, options=pa.ipc.IpcReadOptions(use_threads=False))
        self.schema: pa.Schema = self.reader.schema
        self.rows: int = note_of(self.schema)["rows"]

    @contextlib.contextmanager
    def explained(self) -> Iterator[None]:
        """Stops the command after any exception, and raises the command's own error in place of Arrow's."""
        try:
            yield
        except (pa.ArrowInvalid, OSError) as broken:
            with self:
                self.stdout.close()  # or a command that still writes would never end
                try:
                    self.wait()
                except Error as cause:
                    raise cause from None
                raise Error(f"the stream from root2h5 is cut short or damaged: {broken}") from None
        except BaseException:
            self.close()
            raise

    def batches(self) -> Generator[pa.RecordBatch, None, None]:
        rows = 0
        while (batch := self.next_batch()) is not None:
            rows += batch.num_rows
            yield batch
        with self:
            self.wait()
        if rows != self.rows:
            raise Error(f"the stream from root2h5 is cut short, after {rows} of {self.rows} rows")

    def next_batch(self) -> pa.RecordBatch | None:
        if os.getpid() != self.owner:
            raise Error("this iterator was started before a fork; start it in the process that uses it")
        with self.explained():
            return next(self.reader, None)


def read_table(inputs: Sequence[str], options: Mapping[str, object]) -> pa.Table:
    """Reads the inputs once, and starts over in the rare case that their first entries did not show the types."""

    def read(single_pass: bool) -> pa.Table:
        with Dump(inputs, options, single_pass=single_pass) as dump:
            return pa.Table.from_batches(list(dump.batches()), dump.schema)

    try:
        return read(single_pass=True)
    except TypesChangedError:
        return read(single_pass=False)


def is_numeric(kind: pa.DataType) -> bool:
    """Reports whether a type is a number, or lists or arrays of numbers."""
    if pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return is_numeric(kind.value_type)
    return bool(pa.types.is_primitive(kind))


class Stream:
    """The batches of a table, for a caller that cannot start over, so that the schema has to be final.

    Classes and strings need a first pass for that. Numbers keep their type unless the file contradicts itself, so they
    are read in a single pass. That still stops if lists with one counter differ in length, and a second run takes over.
    """

    def __init__(self, inputs: Sequence[str], options: Mapping[str, object]) -> None:
        self.inputs = inputs
        self.options = options
        self.dump = Dump(inputs, options, single_pass=True)
        if not all(map(is_numeric, self.dump.schema.types)):
            self.restart()
        self.schema: pa.Schema = self.dump.schema
        self.rows = self.dump.rows

    def restart(self) -> None:
        self.dump.close()
        self.dump = Dump(self.inputs, self.options, single_pass=False)

    def close(self) -> None:
        self.dump.close()

    def batches(self) -> Generator[pa.RecordBatch, None, None]:
        with contextlib.closing(self):
            given = 0
            with contextlib.suppress(TypesChangedError):
                for batch in self.dump.batches():
                    given += batch.num_rows
                    yield batch
                return
            self.restart()
            for before, now in zip(self.schema, self.dump.schema, strict=True):
                if before.type != now.type:
                    raise Error(f"{now.name}: its entries after the first {given} contradict its type; drop it, or read it with arrays()")
            for batch in self.dump.batches():
                if given < batch.num_rows:
                    yield batch.slice(given)
                given = max(0, given - batch.num_rows)


def in_steps(batches: Iterator[pa.RecordBatch], rows: int) -> Iterator[pa.Table]:
    """Yields tables of so many rows, and then the rest."""
    pending: list[pa.RecordBatch] = []
    held = 0
    for batch in batches:
        while held + batch.num_rows >= rows:
            yield pa.Table.from_batches([*pending, batch.slice(0, rows - held)])
            batch = batch.slice(rows - held)
            pending = []
            held = 0
        if batch.num_rows > 0:
            pending.append(batch)
            held += batch.num_rows
    if pending:
        yield pa.Table.from_batches(pending)
