#!/usr/bin/env python3
"""Prints the README's picture, from a real conversion of a fixture. Needs h5py, and root2h5 on PATH.

Usage: scripts/picture.py >docs/picture.svg
"""
import html
import json
import pathlib
import shutil
import subprocess
import tempfile

import h5py

FIXTURE = pathlib.Path(__file__).resolve().parent.parent / "testdata" / "nano.root"
CHOICE = ["--keep", "MET_pt,Jet_pt", "--entries", ":4"]
TINTS = ["#fde7b8", "#c5e3f6", "#c4ebdc", "#f4d3e5"]  # one for each event
INK, FAINT = "#1f2328", "#59636e"
WIDTH, CELL, ROW = 900, 36, 30
RIGHT = 440  # where the HDF5 file starts


def text(x, y, words, colour=INK, extra=""):
    return f'<text x="{x}" y="{y}" fill="{colour}" xml:space="preserve" {extra}>{html.escape(words, quote=False)}</text>'


def cells(x, y, values, events):
    for i, (value, event) in enumerate(zip(values, events, strict=True)):
        yield f'<rect x="{x + i * CELL}" y="{y}" width="{CELL - 2}" height="22" rx="3" fill="{TINTS[event]}"/>'
        yield text(x + i * CELL + CELL // 2 - 1, y + 16, f"{value:.0f}", extra='text-anchor="middle"')


def tree(events):
    yield text(20, 30, "nano.root", extra='font-weight="bold"')
    for x, heading in (20, "entry"), (70, "MET_pt"), (132, "Jet_pt[nJet]"):
        yield text(x, 58, heading, FAINT)
    for i, event in enumerate(events):
        y = 68 + i * ROW
        yield text(20, y + 16, str(i), FAINT)
        yield from cells(70, y, [event["MET_pt"]], [i])
        yield from cells(132, y, event["Jet_pt"], [i] * len(event["Jet_pt"]))


def datasets(group):
    yield text(RIGHT, 30, "nano.h5", extra='font-weight="bold"')
    ends = group["Jet_pt/cumulative_length"][:]
    each = range(len(ends))
    owners = ends.searchsorted(range(ends[-1]), "right")
    for i, (name, events) in enumerate([("MET_pt", each), ("Jet_pt/cumulative_length", each), ("Jet_pt/flattened_data", owners)]):
        y = 58 + i * 45
        yield text(RIGHT, y, f"{group[name].name}  {group[name].dtype}", FAINT)
        yield from cells(RIGHT, y + 6, group[name][:], events)


def terminal(top, lines):
    yield f'<rect x="12" y="{top}" width="{WIDTH - 24}" height="{len(lines) * 18 + 18}" rx="6" fill="{INK}"/>'
    for i, line in enumerate(lines):
        yield text(24, top + 23 + i * 18, line, "#7ee787" if line.startswith("$") else "#f0f3f6")


with tempfile.TemporaryDirectory() as work:
    def root2h5(*args):
        return subprocess.check_output(["root2h5", *args], cwd=work, text=True).splitlines()

    shutil.copy(FIXTURE, work)
    events = [json.loads(line) for line in root2h5("dump", "nano.root", *CHOICE)]
    root2h5("convert", "nano.root", *CHOICE)
    session = [f"$ root2h5 convert nano.root {' '.join(CHOICE)} >/dev/null", "$ root2h5 verify nano.root nano.h5"]
    session += root2h5("verify", "nano.root", "nano.h5")
    with h5py.File(pathlib.Path(work, "nano.h5")) as file:
        parts = [*tree(events), *datasets(file["Events"]), *terminal(198, session)]

height = 198 + len(session) * 18 + 30
print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" '
      'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="13">')
print(f'<rect width="{WIDTH}" height="{height}" rx="8" fill="white"/>')
print(f'<path d="M{RIGHT - 44} 112h28m-8 -7l8 7l-8 7" fill="none" stroke="{FAINT}" stroke-width="2"/>')
print(*parts, "</svg>", sep="\n")
