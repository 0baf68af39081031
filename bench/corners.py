#!/usr/bin/env python3
"""Times the command line on small, wide, long, many and lopsided inputs: those that corners.C writes.

usage: corners.py ROOT2H5 DIRECTORY
"""
import sys
from pathlib import Path

from timing import in_turn

TWENTY_EVENTS = Path(__file__).parent.parent / "testdata/cms_model.root"


def main(binary: str, directory: Path) -> None:
    def convert(source: str | Path, *flags: str) -> list[str]:
        return [binary, "convert", str(directory / source), "-o", "OUT", *flags]

    quick = {
        "convert 20 events of EDM": convert(TWENTY_EVENTS.resolve()),
        "convert 20 events of 2,600 branches": convert("branches-2600.root"),
        "ls of 2,600 branches": [binary, "ls", str(directory / "branches-2600.root")],
    }
    for label, cost in zip(quick, in_turn(list(quick.values()), 21), strict=True):
        print(f"{label}: {1000 * cost.seconds:.0f} ms")

    for less, more, *flags in [
        ("events-1.root", "events-10.root"),
        ("events-1.root", "events-10.root", "--shuffle", "1"),
        ("branches-1000.root", "branches-10000.root"),
        ("files-100", "files-1000"),
    ]:
        a, b = in_turn([convert(less, *flags), convert(more, *flags)], 5)
        growth = f"{b.seconds / a.seconds:.1f} times; {a.mebibytes:.0f} to {b.mebibytes:.0f} MiB"
        print(less, "to", more, *flags, f": {a.seconds:.2f} s to {b.seconds:.2f} s, {growth}")

    for source in ["dominant-zlib.root", "dominant-zstd.root"]:
        one, two = in_turn([convert(source, "--threads", threads) for threads in "12"], 7)
        print(f"{source}: 2 threads are {one.seconds / two.seconds:.2f} times as fast as 1")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
