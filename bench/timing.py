"""What the benchmarks share: the cost of a command, and taking several in turn."""
import os
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass


@dataclass
class Cost:
    seconds: float
    mebibytes: float


def measure(command: list[str]) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def in_turn(commands: list[list[str]], runs: int) -> list[Cost]:
    """Takes the commands in turn, so that a slow spell of the machine falls on all alike.

    OUT, which may have an extension, stands for a free name.
    """
    costs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(runs):
        for command, each in zip(commands, costs, strict=True):
            with tempfile.TemporaryDirectory(dir=".") as scratch:
                each.append(measure([re.sub(r"^OUT(?=\.|$)", f"{scratch}/out", word) for word in command]))
    return [Cost(statistics.median(c.seconds for c in each), max(c.mebibytes for c in each)) for each in costs]
