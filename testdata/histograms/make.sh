#!/bin/sh
# Rebuilds the histograms in this folder. Needs CERN ROOT's `root` on PATH.
#
# first_release.h5.gz is never written again. The first release of root2h5 made it with
#   root2h5 convert cases_0.root cases_1.root --tree 'plain/*,stats' -o first_release.h5
set -eu
cd "$(dirname "$0")"
root -l -b -q ../macros/histograms.C
root -l -b -q '../macros/random_histograms.C(1000, 100, "random")'
gzip -9nc random.json >random.answers.gz
rm random.json
