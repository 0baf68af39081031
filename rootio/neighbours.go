package rootio

import (
	"cmp"
	"slices"
	"sort"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/rootfile"
)

// neighbours holds small baskets that touch each other in the file, and were read together. A split class has thousands
// of such baskets, and a system call costs as much as decompressing one.
type neighbours struct {
	runs []basketRun // in file order
}

// basketRun is some consecutive bytes of the file.
type basketRun struct {
	at, end int64
	baskets int
	// data is pooled, and is nil until a basket of the run is needed.
	data []byte
}

// find replaces the runs by those of the baskets that start in a span of entries. ROOT ends a cluster by writing a basket
// of each branch in turn, so the nth basket of a branch is compared only with the nth of the branch before it.
func (n *neighbours) find(file rootfile.File, slots []*slot, span events.Range) {
	const smallBasket, longestRun = 8 << 10, 256 << 10
	n.release()
	var growing []basketRun
	for _, s := range slots {
		if s.isCounter {
			continue // it is seldom read, and would part the slots before and after it
		}
		baskets := s.branch.basketsStartingIn(span)
		growing = append(growing, make([]basketRun, max(0, len(baskets)-len(growing)))...)
		for i := range baskets {
			l := &baskets[i]
			isHere := l.embedded == nil && s.branch.elsewhere == "" && 0 < l.at && l.at <= file.Size-int64(l.stored)
			if !isHere || l.stored == 0 || l.stored > smallBasket {
				continue
			}
			run := &growing[i]
			if run.end != l.at || run.end-run.at > longestRun {
				n.add(*run)
				*run = basketRun{at: l.at, end: l.at}
			}
			run.end += int64(l.stored)
			run.baskets++
		}
	}
	for _, run := range growing {
		n.add(run)
	}
	slices.SortFunc(n.runs, func(a, b basketRun) int { return cmp.Compare(a.at, b.at) })
}

func (n *neighbours) add(run basketRun) {
	if run.baskets > 1 {
		n.runs = append(n.runs, run)
	}
}

func (b *branch) basketsStartingIn(span events.Range) []basketLocation {
	firstFrom := func(entry int64) int {
		return sort.Search(len(b.baskets), func(i int) bool { return b.baskets[i].Start >= entry })
	}
	return b.baskets[firstFrom(span.Start):firstFrom(max(span.Start, span.End))]
}

// read fills dst from a position of the file, by way of the run that has those bytes, if any does.
func (n *neighbours) read(file rootfile.File, dst []byte, at int64) error {
	i := sort.Search(len(n.runs), func(i int) bool { return n.runs[i].at > at }) - 1
	if i < 0 || at+int64(len(dst)) > n.runs[i].end {
		return file.Read(dst, at)
	}
	run := &n.runs[i]
	if run.data == nil {
		data := pool.Bytes.Get(int(run.end - run.at))
		if err := file.Read(data, run.at); err != nil {
			return err
		}
		run.data = data
	}
	copy(dst, run.data[at-run.at:])
	return nil
}

func (n *neighbours) release() {
	for _, run := range n.runs {
		pool.Bytes.Put(run.data)
	}
	n.runs = n.runs[:0]
}
