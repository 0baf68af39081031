#!/usr/bin/env bash
# Times the library's Write and Events beside go-hep's rtree.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

bench() { go test "${@:2}" ./internal/testing/bench -run '^$' -bench "$1" -benchtime 20x -args -files "$scratch" | grep ^Benchmark; }

# rtree fails on a basket that zlib cannot shrink, unless its compression library is older than ours.
cp go.mod go.sum "$scratch"
go get -modfile "$scratch/go.mod" github.com/klauspost/compress@v1.20.5

bench '(Write|Events)/root2h5'
echo "rtree, with the last klauspost/compress that it can write with:"
bench '(Write|Events)/rtree' -modfile "$scratch/go.mod"
echo "rtree reading that file, with the same klauspost/compress as ours:"
bench 'Events/rtree'
