#!/usr/bin/env python3
"""Times each feature of the command line on some ROOT files, as a multiple of the time of a plain conversion.

usage: features.py ROOT2H5 FILE... [--runs N] [--only REGEX]
"""
import argparse
import re
import tempfile
from pathlib import Path

from timing import Cost, in_turn, measure

# In a feature's arguments, IN is the input, OUT a free name, and H5 the input's plain conversion.
PLAIN = "convert IN -o OUT"
FEATURES = [
    PLAIN,
    PLAIN + " --threads 1",
    PLAIN + " --ranks 2",
    PLAIN + " --compress none",
    PLAIN + " --compress zstd",
    PLAIN + " --layout packed --serializer root",
    PLAIN + " --layout products",
    PLAIN + " --store npy",
    "verify IN H5",
    "verify H5",
    "export H5 -o OUT.root",
    "ls IN",
    "ls H5",
]


def time_features(binary: str, source: Path, features: list[str], runs: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        names = {"IN": str(source), "H5": f"{scratch}/plain.h5"}
        measure([binary, "convert", names["IN"], "-o", names["H5"]])
        commands = [[binary, *(names.get(word, word) for word in feature.split())] for feature in features]
        return dict(zip(features, in_turn(commands, runs), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="time only the features that match")
    args = parser.parse_args()
    features = [feature for feature in FEATURES if feature == PLAIN or re.search(args.only, feature)]
    results = [time_features(args.binary, source, features, args.runs) for source in args.files]
    print("| | " + " | ".join(source.stem for source in args.files) + " | peak MiB |")
    print("|---" * (len(results) + 2) + "|")
    for feature in features:
        cells = [
            f"{r[PLAIN].seconds:.2f} s" if feature == PLAIN else f"{r[feature].seconds / r[PLAIN].seconds:.2f}"
            for r in results
        ]
        label = feature.removeprefix(PLAIN + " ")
        print(f"| `{label}` | " + " | ".join(cells) + f" | {max(r[feature].mebibytes for r in results):.0f} |")


if __name__ == "__main__":
    main()
