#!/usr/bin/env python3
"""Converts truncated and bit-flipped copies of the ROOT fixtures, with little memory and time.

Each copy must convert and verify, or give one line of error that names it and leave no output. Linux only.
"""
import argparse
import collections
import os
import pathlib
import random
import re
import resource
import subprocess
import sys
import tempfile
import zlib

ADDRESS_SPACE = 2 << 30
SECONDS = 20


def is_compressed(data):
    """Whether most of a file is. Flips there stop at a checksum, and never reach the decoders."""
    return len(zlib.compress(data, 1)) > 0.4 * len(data)


def damage(data, dice):
    if dice.random() < 0.15:
        return data[: dice.randrange(len(data))]
    copy = bytearray(data)
    for _ in range(dice.choice([1, 1, 3, 10])):
        copy[dice.randrange(len(copy))] ^= 1 << dice.randrange(8)
    return copy


def limit():
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


def convert(binary, data, flags):
    """Returns "converted", "refused" or "FAULT", and what was said."""
    with tempfile.TemporaryDirectory() as work:
        pathlib.Path(work, "in.root").write_bytes(data)
        command = [binary, "convert", "in.root", "-o", "out.h5", "--verify", *flags]
        try:
            run = subprocess.run(command, cwd=work, capture_output=True, timeout=SECONDS, preexec_fn=limit)
        except subprocess.TimeoutExpired:
            return "FAULT", f"it took over {SECONDS} s"
        said, left = run.stderr.decode(errors="replace"), sorted(os.listdir(work))
    if run.returncode == 0 and left == ["in.root", "out.h5"]:
        return "converted", said
    if run.returncode == 2 and left == ["in.root"] and re.fullmatch(r"root2h5: in\.root: .+\n", said):
        return "refused", said
    return "FAULT", f"exit code {run.returncode}, files {left}: {said[:300]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("--copies", type=int, default=5000)
    parser.add_argument("--first", type=int, default=0, help="the number of the first copy, which is its seed")
    parser.add_argument("--errors", action="store_true", help="print every error")
    options = parser.parse_args()

    here = pathlib.Path(__file__).parent
    fixtures = [(path.relative_to(here), path.read_bytes()) for path in sorted(here.rglob("*.root"))]
    uncompressed = [fixture for fixture in fixtures if not is_compressed(fixture[1])]
    outcomes = collections.Counter()
    for number in range(options.first, options.first + options.copies):
        dice = random.Random(number)
        name, data = dice.choice(dice.choice([fixtures, uncompressed]))
        flags = dice.choice([[], ["--recover"]]) + dice.choice([[], [], ["--layout=products"]])
        copy = damage(data, dice)
        outcome, said = convert(options.binary, copy, flags)
        outcomes[outcome] += 1
        if outcome == "FAULT":
            kept = pathlib.Path(tempfile.gettempdir(), f"damaged{number}.root")
            kept.write_bytes(copy)
            print(f"FAULT: {kept}, from {name}, with {flags}: {said}", flush=True)
        elif outcome == "refused" and options.errors:
            print(said, end="", flush=True)
    print(dict(outcomes))
    return "FAULT" in outcomes


if __name__ == "__main__":
    sys.exit(main())
