#!/usr/bin/env python3
"""Time h5py on the files that BenchmarkConcurrentReads keeps, doing the same work.

    go test ./hdf5io -run '^$' -bench ConcurrentReads -args -files DIR
    hdf5io/testdata/time_h5py.py DIR/*.h5
"""

import argparse
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np


def read_all(datasets: list[h5py.Dataset], buffer: np.ndarray) -> None:
    for dataset in datasets:
        dataset.read_direct(buffer)


def rates(path: str, threads: int, rounds: int) -> list[float]:
    """Return the MB/s of each round, after one that warms the buffers and the page cache."""
    with h5py.File(path, "r") as file, ThreadPoolExecutor(threads) as pool:
        datasets = list(file.values())
        shares = [datasets[i::threads] for i in range(threads)]
        buffers = [np.empty(datasets[0].shape, datasets[0].dtype) for _ in shares]
        megabytes = sum(dataset.nbytes for dataset in datasets) / 1e6
        results = []
        for _ in range(1 + rounds):
            start = time.perf_counter()
            list(pool.map(read_all, shares, buffers))
            results.append(megabytes / (time.perf_counter() - start))
        return results[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    print(f"h5py {h5py.__version__}, HDF5 {h5py.version.hdf5_version}, {args.threads} threads")
    for path in args.files:
        results = rates(path, args.threads, args.rounds)
        print(f"{path}: median {statistics.median(results):.0f} MB/s, best {max(results):.0f} MB/s")


if __name__ == "__main__":
    main()
