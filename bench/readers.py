#!/usr/bin/env python3
"""Compares root2h5 with uproot and h5py on files whose tree or RNTuple is Events: to convert, and to read afterwards.

usage: readers.py ROOT2H5 COLUMNS FILE...     where COLUMNS is built from ./bench/columns
"""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import awkward as ak
import h5py
import uproot

from timing import in_turn

RUNS = 5


def read_with_uproot(source: str, columns: Sequence[str] = ("*",), **options: object) -> dict[str, ak.Array]:
    with ThreadPoolExecutor(os.cpu_count()) as pool, uproot.open(source, decompression_executor=pool, array_cache=None, **options) as file:
        return file["Events"].arrays(filter_name=list(columns), how=dict)


def convert_with_uproot(source: str, target: str, columns: Sequence[str] = ("*",), compression: object = 1, **options: object) -> None:
    """Stores lists as lengths and values, and equal lengths once. The compression is a level of deflate, or a plugin."""
    seen: set[bytes] = set()
    with h5py.File(target, "w") as out:
        for name, values in read_with_uproot(source, columns, **options).items():
            parts = {name: ak.to_numpy(ak.ravel(values))}
            if values.ndim > 1:
                lengths = ak.to_numpy(ak.num(values)).astype("u4")
                if lengths.tobytes() not in seen:
                    seen.add(lengths.tobytes())
                    parts[f"{name}.lengths"] = lengths
            for key, part in parts.items():
                chunks = ((256 << 10) // part.itemsize,)
                out.create_dataset(key, data=part, maxshape=(None,), chunks=chunks, shuffle=True, compression=compression)


def scan_with_h5py(path: str) -> None:
    def read(name: str, node: h5py.HLObject) -> None:
        if isinstance(node, h5py.Dataset) and not name.startswith("_root2h5"):
            _ = node[()]

    with h5py.File(path) as file:
        file.visititems(read)


def seconds(work: Callable[[str], object], path: str) -> float:
    """Leaves out the start of Python and its imports."""
    start = time.perf_counter()
    work(path)
    return time.perf_counter() - start


def compare(binary: str, columns: str, source: str) -> None:
    def library(path: str) -> float:
        return float(subprocess.check_output([columns, path]))

    with tempfile.TemporaryDirectory(dir=".") as scratch:
        ours, theirs = f"{scratch}/ours.h5", f"{scratch}/theirs.h5"
        commands = [
            [binary, "convert", source, "-o", ours, "--force"],
            [sys.executable, __file__, "--peer", source, theirs],
            [sys.executable, __file__, "--zstd-peer", source, "OUT"],
        ]
        own, peer, zstd_peer = in_turn(commands, 3)
        rounds = [
            (seconds(scan_with_h5py, ours), seconds(scan_with_h5py, theirs), seconds(read_with_uproot, source), library(ours), library(source))
            for _ in range(RUNS)
        ]
    our_scan, their_scan, with_uproot, from_hdf5, from_root = map(statistics.median, zip(*rounds, strict=True))
    print(source)
    for label, mine, other in [
        ("convert, against uproot and h5py", own.seconds, peer.seconds),
        ("convert, against uproot and h5py with the zstd plugin", own.seconds, zstd_peer.seconds),
        ("h5py scans our output, against theirs", our_scan, their_scan),
        ("the library reads our output, against uproot on the input", from_hdf5, with_uproot),
        ("the library reads the input, against uproot", from_root, with_uproot),
    ]:
        print(f"  {label}: {mine:.2f} s against {other:.2f} s, {other / mine:.1f} times as fast")


if __name__ == "__main__":
    if sys.argv[1] == "--peer":
        convert_with_uproot(*sys.argv[2:])
    elif sys.argv[1] == "--zstd-peer":
        import hdf5plugin

        convert_with_uproot(*sys.argv[2:], compression=hdf5plugin.Zstd(clevel=1))
    else:
        for file in sys.argv[3:]:
            compare(sys.argv[1], sys.argv[2], file)
