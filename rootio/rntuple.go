package rootio

import (
	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/rntuple"
)

// The class of an RNTuple's key, since format 1.0 and before it.
const (
	rntupleClass           = "ROOT::RNTuple"
	prereleaseRNTupleClass = "ROOT::Experimental::RNTuple"
)

func (k *Key) isRNTuple() bool { return k.Class == rntupleClass || k.Class == prereleaseRNTupleClass }

// openRNTuple leaves it to its caller to name the file and the key in an error.
func (f *File) openRNTuple(key *Key) (events.Source, error) {
	if key.Class == prereleaseRNTupleClass {
		return nil, rntuple.ErrPrerelease
	}
	anchor, err := f.record(key)
	if err != nil {
		return nil, err
	}
	options := rntuple.Options{Unsettled: f.options.Unsettled, FirstRevision: f.options.FirstRevision}
	return rntuple.Open(f.bytes, key.Path, anchor, options)
}
