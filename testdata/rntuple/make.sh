#!/bin/sh
# Rebuilds the fixtures in this folder. Needs CERN ROOT's `root` and a C++20 compiler on PATH.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$here"/../macros/*.h "$here"/../macros/rootlogon.C "$here"/ntuple.h "$here"/fixtures.C "$work"
cd "$work"
root -l -b -q fixtures.C+
find . -name '*.json' -size +20k -exec gzip -9n {} +
find . \( -name '*.root' -o -name '*.json' -o -name '*.json.gz' \) -exec cp {} "$here" \;
