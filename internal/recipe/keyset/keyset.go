// Package keyset is a set of keys that goes to disk when it outgrows its memory.
//
// A [Set] is a few sorted runs, each at least twice as long as the next. A [Filter] sorts a chunk of keys, looks for them
// in every run, and makes a new run of those that it does not find. The keys of events come in clusters, so a chunk reads
// few blocks of a run on disk.
package keyset

import (
	"cmp"
	"slices"

	"example.org/root2h5/internal/store/wholefile"
)

// Parts is the most integers in a key.
const Parts = 4

const keyBytes = 8 * Parts

// Key is one member of a set.
type Key [Parts]uint64

func compare(a, b Key) int { return slices.Compare(a[:], b[:]) }

// Set is a set of keys. It belongs to one goroutine, and must be closed.
type Set struct {
	// chunk is the most keys in a chunk, and in a run that stays in memory.
	chunk int
	dir   string
	// committed and pending are the runs from before and after the last Commit.
	committed, pending []*run
}

// New returns an empty set that takes about so many bytes of memory, and has its files in a directory.
func New(memory int64, dir string) *Set {
	const chunksInMemory = 6 // the filter's, the committed and the pending runs, and a merger of two
	return &Set{chunk: int(max(1, memory/keyBytes/chunksInMemory)), dir: dir}
}

// Commit makes the keys that have been added outlast a Rollback.
func (s *Set) Commit() (err error) {
	for len(s.pending) > 0 && err == nil {
		s.committed, err = s.push(s.committed, s.pending[0])
		s.pending = s.pending[1:]
	}
	s.Rollback()
	return err
}

// Rollback removes the keys that have been added since the last Commit.
func (s *Set) Rollback() {
	for _, r := range s.pending {
		r.close()
	}
	s.pending = nil
}

// Close removes all keys.
func (s *Set) Close() {
	s.pending = append(s.pending, s.committed...)
	s.committed = nil
	s.Rollback()
}

// push adds a run to others, and merges the last runs until each is twice as long as the next.
func (s *Set) push(runs []*run, r *run) ([]*run, error) {
	for len(runs) > 0 && runs[len(runs)-1].keys < 2*r.keys {
		last := runs[len(runs)-1]
		merged := new(run)
		if last.keys+r.keys > s.chunk {
			merged.file = &wholefile.Scratch{Dir: s.dir}
		}
		if err := merged.merge(last, r); err != nil {
			merged.close()
			return runs, err
		}
		last.close()
		r.close()
		runs = slices.Delete(runs, len(runs)-1, len(runs))
		r = merged
	}
	return append(runs, r), nil
}

// Filter adds keys to a set, and says of each whether it is new.
type Filter struct {
	set    *Set
	report func(isNew []byte)
	chunk  []placedKey
}

type placedKey struct {
	key   Key
	place int
}

// Filter returns a filter that calls report with a byte for each key, in order: 1 if the key is new, and otherwise 0.
func (s *Set) Filter(report func(isNew []byte)) *Filter { return &Filter{set: s, report: report} }

// Add adds a key. It may be reported only at Flush.
func (f *Filter) Add(key Key) error {
	f.chunk = append(f.chunk, placedKey{key, len(f.chunk)})
	if len(f.chunk) < f.set.chunk {
		return nil
	}
	return f.Flush()
}

// Flush reports the keys that are waiting.
func (f *Filter) Flush() (err error) {
	isNew := make([]byte, len(f.chunk))
	slices.SortFunc(f.chunk, func(a, b placedKey) int { return cmp.Or(compare(a.key, b.key), a.place-b.place) })
	fresh := slices.CompactFunc(f.chunk, func(a, b placedKey) bool { return a.key == b.key })
	for _, r := range slices.Concat(f.set.committed, f.set.pending) {
		fresh, err = r.removeFrom(fresh)
		if err != nil {
			return err
		}
	}
	added := new(run)
	block := make([]Key, 0, blockKeys)
	for keys := range slices.Chunk(fresh, blockKeys) {
		block = block[:0]
		for _, k := range keys {
			isNew[k.place] = 1
			block = append(block, k.key)
		}
		_ = added.appendBlock(block) // the run is in memory
	}
	f.chunk = f.chunk[:0]
	f.report(isNew)
	if added.keys > 0 {
		f.set.pending, err = f.set.push(f.set.pending, added)
	}
	return err
}

// removeFrom removes the run's keys from some sorted keys.
func (r *run) removeFrom(keys []placedKey) ([]placedKey, error) {
	c := cursor{run: r}
	kept := keys[:0]
	for _, k := range keys {
		found, err := c.seek(k.key)
		if err != nil {
			return nil, err
		}
		if !found {
			kept = append(kept, k)
		}
	}
	return kept, nil
}
