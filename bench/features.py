#!/usr/bin/env python3
"""Times each feature of the command line on some ROOT files, as a multiple of the time of a plain conversion.

usage: features.py ROOT2H5 FILE... [--runs N] [--only REGEX] [--recipes]
"""
import argparse
import json
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from timing import Cost, in_turn, measure

# In a feature's arguments, IN is the input, OUT a free name, H5 the input's plain conversion, ARROWS its Arrow
# stream, and GOLDEN a golden JSON of 5,000 ranges.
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
    PLAIN + " --shuffle 1",
    "convert H5 -o OUT",
    "convert ARROWS -o OUT",
    "verify IN H5",
    "verify H5",
    "export H5 -o OUT.root",
    "export IN -o OUT.parquet",
    "dump IN",
    "dump IN --format arrow",
    "stats IN",
    "ls IN",
    "ls H5",
]
# These are for NanoAOD.
RECIPES = [
    PLAIN,
    PLAIN + " --cut 'luminosityBlock % 2 == 0'",
    PLAIN + " --lumi-mask GOLDEN",
    PLAIN + " --unique run,luminosityBlock,event",
    PLAIN + " --define 'HT = sum(Jet_pt)'",
    PLAIN + " --select 'Jet where Jet_pt > 30 && minDeltaR(Jet, Muon) > 0.4'",
    PLAIN + " --sort 'Jet by -Jet_pt'",
    PLAIN + " --rows Muon",
    PLAIN + " --pad 'Jet_*=10'",
    "convert IN -o OUT.{split}.h5 --split 'a = event % 2 == 0' --split 'b = event % 2 == 1'",
    "plot IN Jet_pt -o OUT.png",
]


def time_features(binary: str, source: Path, features: list[str], runs: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory(dir=".") as scratch:
        names = {"IN": str(source), "H5": f"{scratch}/plain.h5", "ARROWS": f"{scratch}/in.arrows", "GOLDEN": f"{scratch}/golden.json"}
        Path(names["GOLDEN"]).write_text(json.dumps({"1": [[block, block] for block in range(2, 10_001, 2)]}))
        with open(names["ARROWS"], "wb") as stream:
            subprocess.run([binary, "dump", source, "--format", "arrow"], stdout=stream, check=True)
        measure([binary, "convert", names["IN"], "-o", names["H5"]])
        commands = [[binary, *(names.get(word, word) for word in shlex.split(feature))] for feature in features]
        return dict(zip(features, in_turn(commands, runs), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="time only the features that match")
    parser.add_argument("--recipes", action="store_true", help="time the steps of recipes in place of the other features")
    args = parser.parse_args()
    features = [feature for feature in (RECIPES if args.recipes else FEATURES) if feature == PLAIN or re.search(args.only, feature)]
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
