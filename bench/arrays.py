#!/usr/bin/env python3
"""Compares the Python package with uproot, for whole arrays, and with two h5py processes, for training batches.

usage: arrays.py ROOT2H5 FILE...     where each FILE has a tree Events. The batches come from the first, a NanoAOD.

The times leave out the start of Python and its imports.
"""

import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import awkward as ak
import h5py
import numpy as np
import pyarrow as pa
import uproot

sys.path.insert(0, str(Path(__file__).parent.parent / "python/src"))
import root2h5

RUNS = int(os.environ.get("RUNS", "3"))
BATCH = 1024
# The training set has the events so many times, each copy with another label.
COPIES = 8


def median_seconds(*works: Callable[[], object]) -> list[float]:
    """Takes the works in turn, so that a slow spell of the machine falls on all alike."""

    def seconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    rounds = [[seconds(work) for work in works] for _ in range(RUNS)]
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


def with_uproot(source: str) -> ak.Array:
    with (
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
        uproot.open(source, decompression_executor=pool, interpretation_executor=pool, array_cache=None) as file,
    ):
        return file["Events"].arrays()


def compare_arrays(source: str, scratch: str) -> None:
    converted = f"{scratch}/arrays.h5"
    root2h5.convert(source, converted, force=True)
    want = with_uproot(source)
    got = root2h5.open(source).arrays()
    for name in want.fields:
        np.testing.assert_array_equal(ak.ravel(got[name]).to_numpy(), ak.ravel(want[name]).to_numpy(), err_msg=name)
    del want, got
    peer, *own = median_seconds(partial(with_uproot, source), root2h5.open(source).arrays, root2h5.open(converted).arrays)
    for label, seconds in zip(["ROOT", "our HDF5"], own, strict=True):
        print(f"{source}: arrays() from {label}: {seconds:.2f} s against uproot's {peer:.2f} s, {peer / seconds:.1f} times as fast")


def read_slices(path: str, worker: int) -> int:
    """Reads every other batch. It does not pass them on, as a worker of a trainer would have to."""
    with h5py.File(path) as file:
        datasets = dict(file["Events"])
        starts = range(worker * BATCH, len(datasets["label"]), 2 * BATCH)
        return sum(len({name: d[start : start + BATCH] for name, d in datasets.items()}["label"]) for start in starts)


def compare_batches(source: str, scratch: str) -> None:
    copies = [f"{scratch}/copy{label}.arrows" for label in range(COPIES)]
    for label, copy in enumerate(copies):
        write_stream(root2h5.open(source).select(keep="Jet_*,Muon_*,MET_*", pad={"Jet_*": 10, "Muon_*": 4}, set={"label": label}), copy)
    train = f"{scratch}/train.h5"
    root2h5.convert(copies, train)
    dataset = root2h5.open(train)
    rows = dataset.num_entries

    def with_h5py() -> None:
        assert sum(pool.map(partial(read_slices, train), range(2), chunksize=1)) == rows

    def with_batches(shuffle: bool) -> None:
        assert sum(len(batch["label"]) for batch in dataset.batches(BATCH, shuffle=shuffle)) == rows

    with multiprocessing.get_context("fork").Pool(2) as pool:
        peer, *own = median_seconds(with_h5py, partial(with_batches, False), partial(with_batches, True))
    for label, seconds in zip(["in order", "shuffled"], own, strict=True):
        print(f"batches() {label}: {rows / seconds:,.0f} rows/s against h5py's {rows / peer:,.0f} in order, {peer / seconds:.1f} times as many")


def write_stream(dataset: root2h5.Dataset, path: str) -> None:
    table = pa.table(dataset)
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table)


if __name__ == "__main__":
    os.environ["ROOT2H5_BINARY"] = sys.argv[1]
    with tempfile.TemporaryDirectory(dir=".") as directory:
        compare_batches(sys.argv[2], directory)
        for name in sys.argv[2:]:
            compare_arrays(name, directory)
