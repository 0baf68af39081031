"""Draws recipes and jagged data, runs the recipes with awkward, and prints all three as JSON.

usage: recipes.py SEED CASES
"""
import json
import math
import random
import sys

import awkward as ak
import numpy as np

rng = random.Random(int(sys.argv[1]))
FLOATS = [math.nan, math.inf, -1.5, -0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 2.5, 7.0]
TYPES = {"event": "int64", "x": "float64", "nJet": "int32", "Jet_pt": "var * float32", "Jet_eta": "var * float64",
         "Jet_id": "var * int32", "Jet_hits": "var * var * int32", "Muon_pt": "var * float32", "Muon_jetIdx": "var * int32"}


def draw_event(number):
    jets, muons = rng.choice([0, 0, 1, 2, 3, 5, 5, 70]), rng.choice([0, 1, 2, 4])
    return {"event": number, "x": rng.choice(FLOATS), "nJet": jets,
            "Jet_pt": rng.choices(FLOATS, k=jets), "Jet_eta": rng.choices(FLOATS, k=jets), "Jet_id": rng.choices(range(-2, 3), k=jets),
            "Jet_hits": [rng.choices(range(5), k=rng.randrange(3)) for _ in range(jets)],
            "Muon_pt": rng.choices(FLOATS, k=muons), "Muon_jetIdx": [rng.randrange(-1, jets) for _ in range(muons)]}


def members(t, name):
    return [key for key in t if key.startswith(name + "_")]


def keep(t, mask):
    t.update({key: values[mask] for key, values in t.items()})


def reorder(t, name, positions):
    if name == "Jet":
        for key in [key for key in t if key.endswith("_jetIdx")]:
            def move(old, kept):
                if isinstance(old, list):
                    return [move(one, kept) for one in old]
                return kept.index(old) if old in kept else -1
            moved = [move(*pair) for pair in zip(t[key].tolist(), positions.tolist(), strict=True)]
            t[key] = typed(moved, "var * int32" if t[key].ndim > 1 else "int32")
        t["nJet"] = ak.num(positions)
    t.update({key: t[key][positions] for key in members(t, name)})


def typed(values, text):
    if text.startswith("var * "):
        items = typed([item for row in values for item in row], text[6:])
        return ak.unflatten(items, np.array([len(row) for row in values], np.int64))
    return ak.Array(np.array(values, text))


def order(keys):
    """numpy's stable sort puts NaN last, and awkward's does not."""
    return typed([np.argsort(np.array(row, float), kind="stable").tolist() for row in keys.tolist()], "var * int64")


def draw_key(t, name):
    """Returns a number for each item of a collection."""
    key = rng.choice([key for key in members(t, name) if t[key].ndim >= 2])
    text, values = rng.choice([key, key.replace("_", ".", 1)]), t[key]
    if values.ndim == 3:
        text, values = f"sum({text})", ak.sum(values, axis=-1)
    match rng.randrange(5):
        case 0:
            return f"-{text}", -values
        case 1:
            return f"({text} * x)", values * t["x"]
        case 2:
            return f"where({text} > 1, 3, {text})", ak.where(values > 1, 3, values)
    return text, values


def draw_mask(t, name):
    text, values = draw_key(t, name)
    match rng.randrange(4):
        case 0:
            return f"{text} in [1, 2, -1]", (values == 1) | (values == 2) | (values == -1)
        case 1:
            return f"{text} == event % 3", values == t["event"] % 3
        case 2:
            return f"!({text} < 1)", ~(values < 1)
    return f"{text} > 0", values > 0


def take_step(t, collections, number):
    """Changes the table and its collections, and returns the step."""
    if not collections:
        keep(t, t["event"] % 5 != 1)
        return "cut", "event % 5 != 1"
    name = rng.choice(collections)
    lead = t[name + "_pt"]
    match rng.randrange(11):
        case 0:
            text, mask = draw_mask(t, name)
            keep(t, ak.any(mask, axis=1))
            return "cut", f"any({text})"
        case 1:
            keep(t, ak.num(lead) > 0)
            keep(t, ~(t[name + "_pt"][:, -1] > 2))
            return "cut", f"!({name}[-1].pt > 2)"
        case 2:
            keep(t, np.arange(len(lead)) % 3 != 1)
            return "mask", ""
        case 3:
            text, mask = draw_mask(t, name)
            reorder(t, name, ak.local_index(lead)[mask])
            return "select", f"{name} where {text}"
        case 4:
            text, keys = draw_key(t, name)
            reorder(t, name, order(keys))
            return "sort", f"{name} by {text}"
        case 5:
            text, t[f"{name}_v{number}"] = draw_key(t, name)
            return "define", f"{name}_v{number} = {text}"
        case 6:
            text, mask = draw_mask(t, name)
            t.update({f"New{number}" + key[len(name):]: t[key][mask] for key in members(t, name)})
            collections.append(f"New{number}")
            return "define", f"New{number} = {name}[{text}]"
        case 7:
            positions = ak.local_index(lead)[:, :2] - np.minimum(ak.num(lead), 2)
            t.update({f"New{number}" + key[len(name):]: t[key][positions] for key in members(t, name)})
            collections.append(f"New{number}")
            return "define", f"New{number} = {name}[range(-min(len({name}), 2), 0)]"
        case 8:
            t[f"first{number}"] = ak.fill_none(ak.firsts(lead), -9)
            return "define", f"first{number} = where(len({name}) > 0, {name}_pt[0], -9)"
        case 9 if ak.sum(ak.num(lead)) < 600:
            parents = np.repeat(np.arange(len(lead)), ak.to_numpy(ak.num(lead)))
            own = members(t, name)
            t.update({key: ak.flatten(values, axis=1) if key in own else ak.to_packed(values[parents]) for key, values in t.items()})
            t[name + "_position"] = ak.flatten(ak.local_index(lead))
            collections.remove(name)
            return "rows", name
    text, mask = draw_mask(t, name)
    t[f"count{number}"] = ak.sum(mask, axis=1)
    return "define", f"count{number} = sum({text})"


def plain(value):
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value if math.isfinite(value) else str(value)


def draw_case():
    events = [draw_event(number) for number in range(rng.choice([0, 1, 12, 12, 30]))]
    t = {key: typed([event[key] for event in events], text) for key, text in TYPES.items()}
    case = {"Input": {key: plain(values.tolist()) for key, values in t.items()}, "Steps": [], "CutFlow": []}
    collections = ["Jet", "Muon"]
    for number in range(rng.randrange(1, 8)):
        kind, text = take_step(t, collections, number)
        case["Steps"].append({"Kind": kind, "Text": text})
        case["CutFlow"].append(len(t["event"]))
    return case | {"Output": {key: plain(values.tolist()) for key, values in t.items()}}


np.seterr(all="ignore")
print(json.dumps([draw_case() for _ in range(int(sys.argv[2]))]))
