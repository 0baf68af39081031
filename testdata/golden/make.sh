#!/bin/sh
# Writes a file of each layout, serializer and codec with the root2h5 on PATH, named after the format's version.
# Files of a released version are never written again: every later release has to verify them as they are.
set -eu
cd "$(dirname "$0")/.."
golden() { # input, name, flags
	input=$1 name=$2
	shift 2
	root2h5 convert "$input.root" -o "golden/v1.$input.$name.h5" "$@"
	gzip -9n "golden/v1.$input.$name.h5"
}
golden cms_model columns
golden cms_model products --layout products
golden cms_model products-root --layout products --serializer root --compress none
golden cms_model packed --layout packed --compress lz4
golden cms_model packed-root --layout packed --serializer root --compress zstd
golden cms_model compound --layout compound
golden pointers_split0 columns
golden beside columns
golden nano lossy --keep 'event,Jet_*,MET_*' --lossy 'Jet_*=bits:8' --lossy 'MET_*=zfp:accuracy=0.01'
golden nano training --keep 'event,Jet_*' --cut 'nJet > 1' --pad 'Jet_*=3' --compound 'jets=Jet_*' --set label=1
directory() { # input, flags
	input=$1
	shift
	root2h5 convert "$input.root" -o "golden/v1.$input.npy" --store npy "$@"
	(cd "golden/v1.$input.npy" && python3 -m zipfile -c "../v1.$input.npy.zip" ./*)
	rm -r "golden/v1.$input.npy"
}
directory cms_model --keep 'edmtestThings*,edmTriggerResults*' --tree Events
directory beside --tree 'Events,cutflow,release'

# Outputs that later releases have to append to.
mkdir -p golden/jobs
(
	cd jobs
	root2h5 convert no_uuid_a.root -o ../golden/jobs/no_uuid_a.h5
	root2h5 convert plain.root -o ../golden/jobs/plain.h5
	root2h5 convert trigger.root -o ../golden/jobs/trigger_kept_id.h5 --keep id
	root2h5 convert nominal.root -o ../golden/jobs/nominal_labelled.h5 --set label=1
	root2h5 convert friends.root -o ../golden/jobs/friends_cut.h5 --cut 'x > 4'
)
root2h5 convert miniaod_a.root miniaod_b.root -o golden/jobs/miniaod.h5 --cut 'EventAuxiliary.id_.event_ > 4' --keep 'EventAux*,EventProd*'
root2h5 convert undescribed.root -o golden/jobs/undescribed.h5 --keep 'enums,cell'
root2h5 convert pointees.root -o golden/jobs/pointees_start.h5 --cut 'id < 20'
root2h5 convert pointees.root -o golden/jobs/pointees_middle.h5 --cut 'id >= 1500 && id < 1520'
gzip -9n golden/jobs/*.h5
