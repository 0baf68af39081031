package convert

import (
	"example.org/root2h5/batch"
	"example.org/root2h5/events"
)

// step is some rows of one part that start and end with clusters. Ranks and checkpoints divide a job into steps.
type step struct {
	part *part
	// Range is among the part's rows. The last step has no end, since a product may go on after its tree.
	events.Range
	// first is the row of the output at which the step starts.
	first         int64
	bytes, stored int64
	// share is the part of its products that this rank takes.
	share batch.Share
}

func (t *mergedTree) steps() (steps []step) {
	first := int64(0)
	for _, p := range t.parts {
		runs := p.Runs
		start := int64(0)
		if len(runs) == 0 && len(t.parts) == 1 {
			runs = events.Stream{{}}
		}
		for i := 0; i < len(runs) && !p.written; i++ {
			s := step{part: p, Range: events.Range{Start: start, End: runs[i].End}, first: first + start, bytes: runs[i].Bytes, stored: runs[i].Stored}
			start = s.End
			if i == len(runs)-1 && len(t.parts) == 1 {
				s.End = events.All.End
			}
			steps = append(steps, s)
		}
		first += p.Rows
	}
	return steps
}

// myShare returns the steps that are this rank's.
func (t team) myShare(steps []step) []step {
	return joined(share(t, steps, func(s step) int64 { return s.bytes }))
}

// myExactShare is myShare for writing, where all wait for the slowest. Clusters are too large to balance a few of them
// among ranks, and to cut one means decompressing it twice. So ranks that meet inside a step divide its products.
func (t team) myExactShare(steps []step) (mine []step) {
	var total, start float64
	for _, s := range steps {
		total += float64(max(1, s.bytes))
	}
	bound := func(rank int) float64 { return total * float64(rank) / float64(t.size()) }
	for _, s := range steps {
		size := float64(max(1, s.bytes))
		s.share = batch.Share{From: max(0, (bound(t.rank())-start)/size), To: min(1, (bound(t.rank()+1)-start)/size)}
		start += size
		if s.share.From < s.share.To {
			s.stored = int64(float64(s.stored) * (s.share.To - s.share.From))
			if s.share == (batch.Share{To: 1}) {
				s.share = batch.Share{}
			}
			mine = append(mine, s)
		}
	}
	return joined(mine)
}

// joined makes one step of whole neighbours in one part.
func joined(steps []step) (all []step) {
	for _, s := range steps {
		if last := len(all) - 1; last >= 0 && all[last].part == s.part && all[last].share == s.share {
			all[last].End, all[last].stored = s.End, all[last].stored+s.stored
		} else {
			all = append(all, s)
		}
	}
	return all
}
