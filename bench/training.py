#!/usr/bin/env python3
"""Makes a training set from NanoAOD with root2h5, and with uproot, awkward and h5py; compares them and their times.

usage: training.py ROOT2H5 FILE...
"""
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import awkward as ak
import h5py
import numpy as np
import uproot

from timing import in_turn

KEEP = ["Jet_*", "Muon_*", "MET_*"]
LENGTHS = {"Jet": 10, "Muon": 4}
CUT = "nJet >= 2 && MET_pt > 40 && any(abs(Muon_eta) < 2.1)"


def padded(lists: ak.Array, length: int) -> np.ndarray:
    masked = ak.to_numpy(ak.pad_none(lists, length, clip=True), allow_missing=True)
    return masked.filled(np.nan if masked.dtype.kind == "f" else 0)


def with_uproot(source: str, target: str) -> None:
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    tree = uproot.open(source, decompression_executor=pool, array_cache=None)["Events"]
    events = tree.arrays(filter_name=[*KEEP, "nJet"], how=dict)
    passes = (events.pop("nJet") >= 2) & (events["MET_pt"] > 40) & ak.any(abs(events["Muon_eta"]) < 2.1, axis=1)
    columns = {}
    for name, values in events.items():
        length = LENGTHS.get(name.split("_")[0])
        columns[name] = padded(values[passes], length) if length else ak.to_numpy(values[passes])
    for name, length in LENGTHS.items():
        columns[f"{name}_valid"] = np.arange(length) < ak.to_numpy(ak.num(events[f"{name}_pt"][passes]))[:, None]
    with h5py.File(target, "w") as out:
        for name, values in columns.items():
            out.create_dataset(f"Events/{name}", data=values, shuffle=True, compression="gzip", compression_opts=1)


def compare(binary: str, source: str) -> None:
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        ours, theirs = f"{scratch}/ours.h5", f"{scratch}/theirs.h5"
        flags = ["--keep", ",".join(KEEP), "--cut", CUT, *(f"--pad={name}_*={n}" for name, n in LENGTHS.items())]
        peer, own = in_turn(
            [[sys.executable, __file__, "--peer", source, theirs], [binary, "convert", source, "-o", ours, "--force", *flags]], 3
        )
        with h5py.File(ours) as a, h5py.File(theirs) as b:
            assert set(a["Events"]) == {*b["Events"], "source_entry"}
            for name, want in b["Events"].items():
                got = a["Events"][name]
                assert got.dtype == want.dtype and np.array_equal(got, want, equal_nan=True), name
            print(f"{source}: {len(b['Events'])} equal datasets; {peer.seconds / own.seconds:.1f} times as fast")


if __name__ == "__main__":
    if sys.argv[1] == "--peer":
        with_uproot(*sys.argv[2:])
    else:
        for file in sys.argv[2:]:
            compare(sys.argv[1], file)
