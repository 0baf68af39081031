package collective

import (
	"maps"
	"slices"

	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/ranks"
)

// parcel lists some of the rows that one rank has for the chunks of another. The rows follow it in its message.
type parcel struct {
	Fragments []fragment
	// More says that another parcel follows.
	More bool
	// HeapAddress is what the references in the rows count from.
	HeapAddress int64
}

type fragment struct {
	Dataset int
	Size    int64
}

// tail is a fragment that has been received.
type tail struct {
	rows        []byte
	heapAddress int64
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
	const parcelSize = 2 << 20 // a transport may copy a message several times
	var p parcel
	size := int64(0)
	for n, i := range datasets {
		f := fragment{i, s.fragmentRows(at, i) * s.spool.datasets[i].rowSize}
		p.Fragments = append(p.Fragments, f)
		p.More = n < len(datasets)-1
		size += f.Size
		if size < parcelSize && p.More {
			continue
		}
		if err := s.sendParcel(owner, p); err != nil {
			return err
		}
		p = parcel{}
		size = 0
	}
	return nil
}

func (s *share) sendParcel(owner int, p parcel) error {
	p.HeapAddress = s.spool.heapAddress
	label, err := ranks.Encode(p)
	if err != nil {
		return err
	}
	size := int64(len(label))
	for _, f := range p.Fragments {
		size += f.Size
	}
	packed := pool.Bytes.Get(int(size))
	defer pool.Bytes.Put(packed)
	rest := packed[copy(packed, label):]
	for _, f := range p.Fragments {
		if err := s.spool.datasets[f.Dataset].read(0, rest[:f.Size]); err != nil {
			return err
		}
		rest = rest[f.Size:]
	}
	return s.peers.Send(s.peers.ctx, owner, packed)
}

// receiveFragments returns, for each dataset, the rows that follow this rank's own in its last chunk, in pieces.
func (s *share) receiveFragments(senders []int) ([][]tail, error) {
	tails := make([][]tail, len(s.spool.datasets))
	for _, sender := range senders {
		for more := true; more; {
			p, rows, err := receive[parcel](s.peers, sender)
			if err != nil {
				return nil, err
			}
			for _, f := range p.Fragments {
				tails[f.Dataset] = append(tails[f.Dataset], tail{rows.Next(int(f.Size)), p.HeapAddress})
			}
			more = p.More
		}
	}
	return tails, nil
}
