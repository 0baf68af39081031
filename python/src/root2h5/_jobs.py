"""The commands convert and verify."""

from __future__ import annotations

import contextlib
import os
from typing import Any, Protocol, runtime_checkable

import pyarrow as pa

from ._command import Command, PathLike, Paths, names_of


@runtime_checkable
class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def convert(inputs: Paths | ArrowStream, output: PathLike | None = None, **options: object) -> str:
    """Converts files, or a table of pyarrow, pandas, Polars or DuckDB, and returns the summary.

    The options are the flags of `root2h5 convert`, as in `keep=["Jet_*"], pad={"Jet_*": 10}, force=True`.
    """
    options["output"] = output
    if not isinstance(inputs, ArrowStream):
        with Command("convert", names_of(inputs), options) as command:
            return command.text()
    with Command("convert", ["-"], options, feed=True) as command:
        batches = pa.RecordBatchReader.from_stream(inputs)
        with contextlib.suppress(BrokenPipeError):  # the command has failed, and says why
            writer = pa.ipc.new_stream(command.stdin, batches.schema)
            for batch in batches:
                writer.write_batch(batch)
            writer.close()  # only now, for this marks the stream as complete
            command.stdin.close()
        return command.text()


def verify(inputs: Paths, output: PathLike | None = None, **options: object) -> str:
    """Compares every value of an output with its inputs, and returns the verdict, which says what the output lacks.

    An output alone is checked against its own checksums. A difference raises `DifferentError`.
    """
    names = names_of(inputs)
    last = [] if output is None else [os.fsdecode(output)]
    if output is None and len(names) > 1:
        raise ValueError("several inputs need the output that was made of them")
    with Command("verify", names, options, *last) as command:
        return command.text()
