#!/usr/bin/env python3
"""Writes random C++ classes with random values as ROOT files, with the JSON of what went in.

OUTDIR gets seedN_split{0,1,99}.root with seedN.json, and seedN_rntuple.root with seedN_rntuple.json,
which lacks the products that RNTuple cannot hold. seedN.C shows the classes.
Needs CERN ROOT's `root` on PATH.
"""

import argparse
import gzip
import random
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

INTEGERS = ["char", "unsigned char", "short", "unsigned short", "int", "unsigned int", "long", "unsigned long",
            "Long64_t", "ULong64_t"]
NUMBERS = [*INTEGERS, "bool", "float", "float", "double", "double"]
CLASSES = 7
CONTAINER_PRODUCTS = 4
GZIP_ABOVE = 20 * 1024


@dataclass(frozen=True)
class Type:
    name: str
    ntuple: bool = True  # whether RNTuple can hold it
    lineage: frozenset[str] = frozenset()  # a class and all its bases


@dataclass(frozen=True)
class Member:
    declaration: str
    visit: str
    ntuple: bool


class Generator:
    """Invents types. While `for_ntuple` is set, it avoids the kinds that RNTuple lacks."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.for_ntuple = True
        self.classes: list[Type] = []
        self.definitions: list[str] = []
        self.dictionaries: list[str] = []
        self.members = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def usable_classes(self) -> list[Type]:
        return [c for c in self.classes if c.ntuple or not self.for_ntuple]

    def template(self, name: str, *arguments: Type, ntuple: bool = True) -> Type:
        full = f"std::{name}<{','.join(a.name for a in arguments)}>"
        if full not in self.dictionaries:
            self.dictionaries.append(full)
        if name != "vector" and "Long64_t" in full:
            ntuple = False  # RNTuple renames it int64_t, and then misses the container's dictionary
        return Type(full, ntuple and all(a.ntuple for a in arguments))

    def number(self) -> Type:
        return Type(self.random.choice(NUMBERS))

    def string(self) -> Type:
        return Type("std::string") if self.for_ntuple or self.chance(0.6) else Type("TString", ntuple=False)

    def key(self) -> Type:
        return Type("std::string" if self.chance(0.3) else self.random.choice(INTEGERS))

    def container(self, depth: int) -> Type:
        kinds = ["vector"] * 5 + ["map", "map", "set"]
        kind = self.random.choice(kinds if self.for_ntuple else [*kinds, "list", "deque"])
        if kind == "set":
            return self.template(self.random.choice(["set", "multiset"]), self.key())
        item = self.any(depth - 1)
        if kind == "map":
            key = self.key()
            self.template("pair", key, item)
            return self.template("map", key, item)
        return self.template(kind, item, ntuple=kind == "vector")

    def any(self, depth: int) -> Type:
        if depth > 0 and self.chance(0.4):
            return self.container(depth)
        if self.usable_classes() and self.chance(0.35):
            return self.random.choice(self.usable_classes())
        return self.string() if self.chance(0.25) else self.number()

    def member(self) -> Member:
        self.members += 1
        name = f"m{self.members}"
        if not self.for_ntuple and self.chance(0.25):
            return Member(
                f"int n{name} = 0;\n   {self.number().name} *{name} = nullptr; //[n{name}]",
                f'v.counter("n{name}", n{name}); v.counted("{name}", {name}, n{name});',
                ntuple=False,
            )
        if self.chance(0.2):
            held = self.number()
            dims = "".join(f"[{self.random.randint(1, 3)}]" for _ in range(self.random.randint(1, 2)))
        else:
            held, dims = self.any(depth=3), ""
        return Member(f"{held.name} {name}{dims} = {{}};", f"VISIT(v, {name});", held.ntuple)

    def bases(self) -> list[Type]:
        """Picks up to two bases that have no ancestor in common."""
        bases: list[Type] = []
        for _ in range(2):
            free = [c for c in self.usable_classes() if all(c.lineage.isdisjoint(b.lineage) for b in bases)]
            if free and self.chance(0.3):
                bases.append(self.random.choice(free))
        return bases

    def define_class(self) -> None:
        name = f"C{len(self.classes)}"
        bases = self.bases()
        members = [self.member() for _ in range(self.random.randint(1, 4))]
        visits = [f"{b.name}::visit(v);" for b in bases] + [m.visit for m in members]
        lines = [m.declaration for m in members] + [f"void visit(auto &v) {{ {' '.join(visits)} }}"]
        if self.chance(0.4):
            lines.append(f"ClassDefNV({name}, {self.random.randint(2, 9)})")
        heading = f"struct {name}" + (" : " + ", ".join(b.name for b in bases) if bases else "")
        self.definitions.append(heading + " {\n" + "".join(f"   {line}\n" for line in lines) + "};\n")
        ntuple = all(b.ntuple for b in bases) and all(m.ntuple for m in members)
        self.classes.append(Type(name, ntuple, frozenset({name}).union(*(b.lineage for b in bases))))

    def products(self) -> list[Type]:
        for i in range(CLASSES):
            self.for_ntuple = i == 0 or self.chance(0.6)
            self.define_class()
        lists = [self.template("vector", c) for c in self.random.sample(self.classes, 2)]
        return self.classes + lists + [self.container(depth=3) for _ in range(CONTAINER_PRODUCTS)]


def macro(stem: str, seed: int) -> str:
    generator = Generator(seed)
    products = generator.products()
    return "\n".join([
        '#include "random_classes.h"\n',
        *generator.definitions,
        "#ifdef __ROOTCLING__",
        *(f"#pragma link C++ class {name}+;" for name in generator.dictionaries),
        "#endif\n",
        f"void {stem}()\n{{\n   fixture::RandomFiles files;",
        *(f'   files.add<{p.name}>("p{i}", "{p.name if p.ntuple else ""}");' for i, p in enumerate(products)),
        f'   files.write("{stem}", {seed});\n}}\n',
    ])


def publish(source: Path, outdir: Path) -> None:
    data = source.read_bytes()
    if source.suffix == ".json" and len(data) > GZIP_ABOVE:
        (outdir / f"{source.name}.gz").write_bytes(gzip.compress(data, mtime=0))
    else:
        (outdir / source.name).write_bytes(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seed", type=int, metavar="SEED")
    parser.add_argument("outdir", type=Path, metavar="OUTDIR")
    args = parser.parse_args()
    if not 0 <= args.seed < 2**32:
        parser.error("SEED must be from 0 to 2^32 - 1")

    stem, here = f"seed{args.seed}", Path(__file__).parent
    args.outdir.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for support in [*here.glob("*.h"), here / "rootlogon.C"]:
            shutil.copy(support, work)
        (work / f"{stem}.C").write_text(macro(stem, args.seed))
        publish(work / f"{stem}.C", args.outdir)
        run = subprocess.run(["root", "-l", "-b", "-q", f"{stem}.C+"], cwd=work, check=False)
        if run.returncode != 0 or not (work / f"{stem}_rntuple.json").exists():
            raise SystemExit(f"{stem}: ROOT could not write these classes and read them back")
        for output in [*work.glob("*.root"), *work.glob("*.json")]:
            publish(output, args.outdir)


if __name__ == "__main__":
    main()
