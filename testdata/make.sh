#!/bin/sh
# Rebuilds the fixtures in this folder. Needs CERN ROOT's `root`, a C++20 compiler and python3 on PATH.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$here"/macros/*.C "$here"/macros/*.h "$work"
cd "$work"

# Each macro has a process to itself, since their classes clash.
for macro in cms_model.C+ nanoaod.C+ leaves.C+ containers.C+ classes.C+ 'classes.C+(true)' storage.C+ opaque.C+ \
	rootclasses.C+ pointers.C+ oldstyle.C+ versions_old.C+ versions_new.C+ names.C+ ragged.C+ values.C+ \
	unclosed.C+ 'unclosed.C+(false)' autosaved.C+ beside.C+ irregular.C+ dataset.C+ corners.C+ unruly.C+ \
	late.C+ pointees.C+ clones_pointers.C+ undescribed.C+ objects.C jobs.C; do
	root -l -b -q "$macro"
done

sed '1i #define LATER_RELEASE' miniaod.C >miniaod_later.C
root -l -b -q miniaod.C+
root -l -b -q miniaod_later.C+

# ROOT's own serialization of some fixtures.
buffers() {
	root -l -b -q -e ".L $1.C+" "buffers.C(\"$2\", \"$3\")"
	gzip -9nc "$2.buffers" >"$here/$2.buffers.gz"
}
buffers cms_model cms_model Events
buffers containers containers Containers
buffers classes classes_split0 Classes
buffers clones_pointers clones_pointers Events
buffers pointers pointers_split0 Pointers
buffers rootclasses rootclasses_split0 Objects

mv jobs/*.root "$here/jobs"
rm -rf "$here/samples"
mv samples "$here"
mv sibling.baskets "$here"

# Keep the two ends of the sparse file, without the hole of 5 GB between them.
head -c 512 sparse.root >"$here/sparse.head"
tail -c +5000000001 sparse.root >"$here/sparse.tail"
rm sparse.root

find . -name '*.json' -size +20k -exec gzip -9n {} +
find . \( -name '*.root' -o -name '*.json' -o -name '*.json.gz' \) -exec cp {} "$here" \;

for seed in 1 2; do
	"$here/macros/random_classes.py" "$seed" "$here/random"
done
