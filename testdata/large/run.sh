#!/usr/bin/env bash
# Converts and verifies files of over 4 GiB, 2^31 entries and 2^32 list items, and fails if a job passes 256 MiB.
# Needs CERN ROOT, a C++ compiler, GNU time, a python3 with h5py, and 10 GB in TMPDIR. It takes several minutes.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -C "$here/../.." -o "$work/root2h5" ./cmd/root2h5
cd "$work"
cp "$here/large.C" .
root -l -b -q large.C+O

measured() {
	command time -o peak -f %M ./root2h5 "$@"
	echo "peak of root2h5 $*: $(($(cat peak) / 1024)) MiB"
	test "$(cat peak)" -le $((256 * 1024))
}

try() {
	measured convert "$@" -o out.h5 --force
	measured verify "$1" out.h5
	measured verify out.h5
	python3 "$here/check.py" out.h5
	rm out.h5
}

try lists.root --compress none
try lists.root
try entries.root
