"""A dataset: some inputs, and what is taken of them."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Generator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
import pyarrow as pa

from . import _training
from ._command import PathLike, Paths, bounds_of, names_of
from ._stream import Dump, Stream, in_steps, read_table
from ._training import Batch

if TYPE_CHECKING:
    import awkward as ak
    from typing_extensions import Unpack

# A shuffle reads so many stretches of a dataset at once.
LANES = 8


class Selection(TypedDict, total=False):
    """What is taken of the inputs. Each key is a flag of the command."""

    keep: str | Sequence[str] | None
    drop: str | Sequence[str] | None
    cut: str | Sequence[str] | None
    entries: slice | range | tuple[int | None, int | None] | str | None
    recipe: PathLike | Mapping[str, Any] | None
    pad: str | Sequence[str] | Mapping[str, int] | None
    fill: str | float | Sequence[str] | Mapping[str, float] | None
    set: str | Sequence[str] | Mapping[str, object] | None
    missing: str | None
    recover: bool
    threads: int | None
    memory: str | int | None


def open(paths: Paths, tree: str | None = None) -> Dataset:
    """Returns one tree of some ROOT files or conversions, as one table. Nothing is read yet.

    A path may also be a directory, a glob or a URL. The tree is the event tree, unless `tree` names another.
    """
    return Dataset(names_of(paths), {"tree": tree})


class Dataset:
    """One tree of some inputs. It holds no open file or process, so it can be pickled, and used after a fork."""

    def __init__(self, inputs: Sequence[str], options: Mapping[str, object]) -> None:
        self._inputs = tuple(inputs)
        self._options = {name: value for name, value in options.items() if value is not None}

    def __repr__(self) -> str:
        inputs = "1 input" if len(self._inputs) == 1 else f"{len(self._inputs)} inputs"  # a URL may hold a token
        return f"<root2h5.Dataset of {inputs}{''.join(f', {name}={value!r}' for name, value in self._options.items())}>"

    def select(self, **selection: Unpack[Selection]) -> Dataset:
        """Returns the dataset with more options. A cut is added to an earlier one; any other option replaces its like."""
        if unknown := selection.keys() - Selection.__annotations__.keys():
            raise TypeError(f"{min(unknown)!r} is not an option; those are {', '.join(Selection.__annotations__)}")
        options = {**self._options, **{name: value for name, value in selection.items() if value is not None}}
        if "cut" in self._options and selection.get("cut") is not None:
            options["cut"] = [*cuts_of(self._options["cut"]), *cuts_of(selection["cut"])]
        return Dataset(self._inputs, options)

    @property
    def fields(self) -> list[str]:
        """The names of the products."""
        with Dump(self._inputs, self._options, single_pass=True) as dump:
            return list(dump.schema.names)

    @property
    def num_entries(self) -> int:
        """The number of rows, after any cut."""
        with Dump(self._inputs, self._options, single_pass=True) as dump:
            return dump.rows

    def arrays(self, *, zip: bool = False, **selection: Unpack[Selection]) -> ak.Array:
        """Returns all rows, with a field for each product. With `zip`, Jet_pt and Jet_eta become Jet.pt and Jet.eta."""
        from ._awkward import events_of  # awkward is slow to import, and batches do not need it

        return events_of(read_table(self._inputs, self.select(**selection)._options), zipped=zip)

    def iterate(self, step: int = 100_000, *, zip: bool = False, **selection: Unpack[Selection]) -> Generator[ak.Array, None, None]:
        """Yields what `arrays` returns, `step` rows at a time."""
        from ._awkward import events_of

        if step < 1:
            raise ValueError("step must be 1 or more")
        with contextlib.closing(self.select(**selection)._stream()) as stream:
            for table in in_steps(stream.batches(), step):
                yield events_of(table, zipped=zip)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        stream = self._stream()
        return pa.RecordBatchReader.from_batches(stream.schema, stream.batches()).__arrow_c_stream__(requested_schema)

    def batches(
        self,
        size: int,
        *,
        shuffle: bool | int | None = False,
        shard: tuple[int, int] = (0, 1),
        drop_last: bool = False,
        **selection: Unpack[Selection],
    ) -> Generator[Batch, None, None]:
        """Yields every row once, in dicts of numpy arrays of `size` rows. The last may be shorter.

        `shuffle` is a seed, or True for a new order each time. `shard=(i, n)` takes part i of n, and the parts have no
        row in common, whatever their seeds. `drop_last` gives every part the same number of batches, all of them full.
        """
        index, shards = shard
        if size < 1:
            raise ValueError("size must be 1 or more")
        if not 0 <= index < shards:
            raise ValueError(f"shard=(i, n) needs 0 <= i < n, and is {shard}")
        dataset = self.select(**selection)
        is_shuffled = shuffle is not False and shuffle is not None
        random = np.random.default_rng(None if shuffle is True else [int(shuffle or 0), index]) if is_shuffled else None
        # A recipe may name the inputs, and its steps may look at all rows, so its entries cannot be divided.
        is_one_stream = "recipe" in dataset._options or (shards == 1 and not is_shuffled)
        with contextlib.ExitStack() as stack:
            if is_one_stream:
                stream = stack.enter_context(contextlib.closing(dataset._stream()))
                chunks = _training.every_nth_row(_training.numpy_chunks(stream), index, shards)
                if random is not None:
                    chunks = _training.mixed([_training.Lane(chunks, len(range(index, stream.rows, shards)))], random)
                fewest_rows = stream.rows // shards
            else:
                # Each shard has a stretch in every part of a shuffled dataset, so that it sees all samples.
                stretches = divided(dataset._entry_range(), shards * (LANES if is_shuffled else 1))
                if random is not None:
                    chunks = _training.mixed([dataset._lane(stretch, random, stack) for stretch in stretches[index::shards]], random)
                else:
                    chunks = stack.enter_context(contextlib.closing(dataset._chunks([stretches[index]])))
                fewest_rows = min(sum(map(dataset._rows_in, stretches[i::shards])) for i in range(shards)) if drop_last else 0
            yield from itertools.islice(_training.of_size(chunks, size), fewest_rows // size if drop_last else None)

    def _stream(self) -> Stream:
        return Stream(self._inputs, self._options)

    def _chunks(self, stretches: Sequence[range]) -> Generator[Batch, None, None]:
        """Yields the rows of some stretches of entries as they arrive."""
        for stretch in filter(None, stretches):
            with contextlib.closing(self.select(entries=stretch)._stream()) as stream:
                yield from _training.numpy_chunks(stream)

    def _lane(self, stretch: range, random: np.random.Generator, stack: contextlib.ExitStack) -> _training.Lane:
        """Starts at a random entry of a stretch and wraps around, so that other rows meet in each epoch."""
        first = int(random.integers(len(stretch) + 1))
        small = Dataset(self._inputs, {"threads": 1, "memory": "96MiB", **self._options})
        chunks = stack.enter_context(contextlib.closing(small._chunks([stretch[first:], stretch[:first]])))
        return _training.Lane(chunks, self._rows_in(stretch))

    def _entry_range(self) -> range:
        """Returns the chosen entries of the inputs, which are counted before any cut."""
        options = {name: value for name, value in self._options.items() if name not in ("cut", "entries", "pad", "fill")}
        start, stop = bounds_of(self._options.get("entries"))
        return range(Dataset(self._inputs, options).num_entries)[start:stop]

    def _rows_in(self, stretch: range) -> int:
        if not stretch or "cut" not in self._options:
            return len(stretch)
        return self.select(entries=stretch).num_entries


def cuts_of(cut: object) -> list[object]:
    return list(cut) if isinstance(cut, list | tuple) else [cut]


def divided(entries: range, parts: int) -> list[range]:
    return [entries[len(entries) * i // parts : len(entries) * (i + 1) // parts] for i in range(parts)]
