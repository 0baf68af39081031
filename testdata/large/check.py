"""Reads every value of a conversion of large.C's files with h5py, and compares it with what went in."""
import sys

import h5py
import numpy as np

PERIOD = 251


def check_periodic(dataset, length):
    assert dataset.shape == (length,), dataset.shape
    block = np.tile(np.arange(PERIOD, dtype="u1"), 1 << 18)
    for start in range(0, length, len(block)):
        assert np.array_equal(dataset[start : start + len(block)], block[: length - start]), start
    print(f"{dataset.name}: all {length:,} values are right")


with h5py.File(sys.argv[1]) as f:
    tree = f["Events"]
    if "value" in tree:
        assert tree.attrs["entries"] == 2_200_000_000
        check_periodic(tree["value"], 2_200_000_000)
    else:
        event = np.arange(1_150_000)
        ends = np.cumsum(3950 + event % 101)
        assert ends[-1] > 2**32
        assert np.array_equal(tree["event"][:], event)
        assert np.array_equal(tree["items/cumulative_length"][:], ends)
        check_periodic(tree["items/flattened_data"], int(ends[-1]))
