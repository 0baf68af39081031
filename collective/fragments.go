package collective

import (
	"maps"
	"slices"
)

// parcel is some of the rows that one rank has for the chunks of another.
type parcel struct {
	Fragments []fragment
	// More says that another parcel follows.
	More bool
}

type fragment struct {
	Dataset int
	Rows    []byte
}

// sendFragments sends the first rows of each dataset to the rank that has their chunk.
func (s *share) sendFragments(at places) error {
	byOwner := map[int][]int{}
	for i := range s.spool.datasets {
		if s.fragmentRows(at, i) > 0 {
			byOwner[at.Owner[i]] = append(byOwner[at.Owner[i]], i)
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		if err := s.sendParcels(at, owner, byOwner[owner]); err != nil {
			return err
		}
	}
	return nil
}

// fragmentRows returns how many of its rows of a dataset this rank gives away.
func (s *share) fragmentRows(at places, dataset int) int64 {
	if s.tree != nil {
		return 0
	}
	d := s.spool.datasets[dataset]
	return head(at.Start[dataset], d.rows, d.spec.ChunkRows)
}

func (s *share) sendParcels(at places, owner int, datasets []int) error {
	const parcelSize = 2 << 20 // a parcel is copied several times on its way
	var p parcel
	size := 0
	for n, i := range datasets {
		d := s.spool.datasets[i]
		rows := make([]byte, s.fragmentRows(at, i)*d.rowSize)
		if err := d.read(0, rows); err != nil {
			return err
		}
		p.Fragments, p.More = append(p.Fragments, fragment{i, rows}), n < len(datasets)-1
		if size += len(rows); size < parcelSize && p.More {
			continue
		}
		if err := s.peers.send(owner, p); err != nil {
			return err
		}
		p, size = parcel{}, 0
	}
	return nil
}

// receiveFragments returns, for each dataset, the rows that follow this rank's own in its last chunk, in pieces.
func (s *share) receiveFragments(senders []int) ([][][]byte, error) {
	tails := make([][][]byte, len(s.spool.datasets))
	for _, sender := range senders {
		for more := true; more; {
			p, err := receive[parcel](s.peers, sender)
			if err != nil {
				return nil, err
			}
			for _, f := range p.Fragments {
				tails[f.Dataset] = append(tails[f.Dataset], f.Rows)
			}
			more = p.More
		}
	}
	return tails, nil
}
