#!/usr/bin/env python3
"""Times many files, many histograms, wide classes and growth, against hadd and a released root2h5.

CERN ROOT's root and hadd must be on the path. For each seed, scale.C writes inputs into DIRECTORY, unless they are there.
The rows that need a real MiniAOD, a small real NanoAOD or a large NanoAOD appear if those are given, and have no seed.
"""
import argparse
import re
import subprocess
import tempfile
import uuid
from pathlib import Path

from timing import Cost, in_turn, measure

MACRO = Path(__file__).resolve().parent / "scale.C"


class Table:
    """Prints a row of Markdown for each case that is wanted."""

    def __init__(self, only: str) -> None:
        self.only = only
        print("| Case | Ours | Against | Ratio | Peak MiB |\n|---|---|---|---|---|")

    def wants(self, case: str) -> bool:
        return bool(re.search(self.only, case))

    def add(self, case: str, ours: Cost, against: str = "", ratio: str = "") -> None:
        print(f"| {case} | {ours.seconds:.2f} s | {against} | {ratio} | {ours.mebibytes:.0f} |", flush=True)

    def alone(self, case: str, command: list[str]) -> None:
        if self.wants(case):
            self.add(case, *in_turn([command], 1))

    def speed_up(self, case: str, command: list[str], peer: str, peer_command: list[str], runs: int = 3) -> None:
        if self.wants(case):
            ours, theirs = in_turn([command, peer_command], runs)
            self.add(case, ours, f"{peer}: {theirs.seconds:.2f} s", f"{theirs.seconds / ours.seconds:.2f} times as fast")

    def multiple(self, case: str, command: list[str], base: str, base_command: list[str], runs: int = 3) -> None:
        if self.wants(case):
            ours, least = in_turn([command, base_command], runs)
            self.add(case, ours, f"{base}: {least.seconds:.2f} s", f"{ours.seconds / least.seconds:.2f} times the time")


def convert(binary: str, source: Path, *flags: str) -> list[str]:
    return [binary, "convert", str(source), "-o", "OUT", *flags]


def make_inputs(directory: Path, seed: int, divisor: int) -> None:
    if not (directory / "complete").exists():
        directory.mkdir(parents=True, exist_ok=True)
        subprocess.run(["root", "-l", "-b", "-q", f"{MACRO}({seed},{divisor})"], cwd=directory, check=True, stdout=subprocess.DEVNULL)
        (directory / "complete").touch()


def make_copies(source: Path, directory: Path, count: int) -> None:
    """Gives each copy its own UUID, since equal inputs are refused."""
    data = bytearray(source.read_bytes())
    uuid_in_header = slice(47, 63)  # of a file under 2 GB
    directory.mkdir()
    for i in range(count):
        data[uuid_in_header] = uuid.uuid4().bytes
        (directory / f"{i:04}.root").write_bytes(data)


def time_merging(table: Table, binary: str, inputs: Path) -> None:
    for name in ["files", "maps"]:
        hadd = ["hadd", "-v", "0", "OUT.root", *sorted(map(str, (inputs / name).iterdir()))]
        table.speed_up(f"{inputs.name}: {name}", convert(binary, inputs / name), "hadd", hadd)


def time_growth(table: Table, binary: str, inputs: Path, scratch: Path) -> None:
    def verify(source: Path) -> list[str]:
        output = scratch / f"{inputs.name}-{source.stem}.h5"
        measure([binary, "convert", str(source), "-o", str(output)])
        return [binary, "verify", str(source), str(output)]

    cases = [
        ("branches", "--pad", lambda source: convert(binary, source, "--pad", "Jet_*=2", "--fill", "-1")),
        ("trees", "verify", verify),
        ("trees", "--ranks 4", lambda source: convert(binary, source, "--ranks", "4")),
        ("histograms", "convert", lambda source: convert(binary, source)),
        ("histograms", "ls", lambda source: [binary, "ls", str(source)]),
        ("histograms", "plot", lambda source: [binary, "plot", str(source), "channel7", "-o", "OUT.png"]),
    ]
    for kind, action, command in cases:
        case = f"{inputs.name}: 10 times the {kind}, `{action}`"
        if table.wants(case):
            table.multiple(case, command(inputs / f"{kind}-10.root"), "a tenth", command(inputs / f"{kind}-1.root"), runs=1)


def time_appends(table: Table, binary: str, inputs: Path, scratch: Path) -> None:
    sources = sorted(map(str, (inputs / "files").iterdir()))[:300]
    case = f"{inputs.name}: {len(sources)} appends"
    if not table.wants(case):
        return
    grown = scratch / f"{inputs.name}-grown.h5"
    whole = scratch / f"{inputs.name}-whole.h5"
    costs = [measure([binary, "convert", source, "-o", str(grown), "--append"]) for source in sources]
    measure([binary, "convert", *sources, "-o", str(whole)])
    total = Cost(sum(c.seconds for c in costs), max(c.mebibytes for c in costs))
    table.add(case, total, f"one run: {whole.stat().st_size / 1e6:.1f} MB", f"{grown.stat().st_size / 1e6:.1f} MB")


def time_features(table: Table, binary: str, source: Path) -> None:
    plain = convert(binary, source)
    table.multiple(f"{source.stem}: `dump`", [binary, "dump", str(source)], "convert", plain)
    for flags in ["--layout products", "--layout packed", "--ranks 2"]:
        table.multiple(f"{source.stem}: `{flags}`", convert(binary, source, *flags.split()), "convert", plain)
    for flags in ["--ranks 32", "--threads 256 --compress zstd", "--memory 64MiB"]:
        table.alone(f"{source.stem}: `{flags}`", convert(binary, source, *flags.split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("released", help="the binary to compare with")
    parser.add_argument("directory", type=Path)
    parser.add_argument("--seeds", type=int, nargs="*", default=[1, 2])
    parser.add_argument("--miniaod", type=Path)
    parser.add_argument("--small-nanoaod", type=Path, help="it is converted 500 times over")
    parser.add_argument("--large-nanoaod", type=Path, nargs="*", default=[])
    parser.add_argument("--only", default="", help="time only the cases that match")
    parser.add_argument("--divisor", type=int, default=1, help="make the inputs so many times smaller, to try the script")
    args = parser.parse_args()
    table = Table(args.only)

    def against_release(case: str, source: Path, runs: int) -> None:
        table.speed_up(case, convert(args.binary, source), "released", convert(args.released, source), runs)

    with tempfile.TemporaryDirectory(dir=".") as name:
        scratch = Path(name)
        for seed in args.seeds:
            inputs = args.directory / f"seed-{seed}"
            make_inputs(inputs, seed, args.divisor)
            time_merging(table, args.binary, inputs)
            time_growth(table, args.binary, inputs, scratch)
            time_appends(table, args.binary, inputs, scratch)
        if args.miniaod:
            against_release("MiniAOD", args.miniaod, 3)
        copies = 500 // args.divisor
        if args.small_nanoaod and table.wants(f"{copies} NanoAODs"):
            make_copies(args.small_nanoaod, scratch / "nanoaods", copies)
            against_release(f"{copies} NanoAODs", scratch / "nanoaods", 1)
        for source in args.large_nanoaod:
            time_features(table, args.binary, source)


if __name__ == "__main__":
    main()
