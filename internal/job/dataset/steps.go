package dataset

import (
	"math"
	"sync/atomic"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/remote"
)

// Step is some rows of one part that start and end with clusters. Ranks and checkpoints divide a job into steps.
type Step struct {
	Part *Part
	// Range is among the part's rows. The last step of a tree's only part has no end, since a product may go on
	// after its tree.
	events.Range
	// Bytes and Stored estimate its size, uncompressed and in the input.
	Bytes, Stored int64
	// Share is the part of its products that this rank takes.
	Share batch.Share
}

// FirstRow returns the row of the tree at which the step starts.
func (s Step) FirstRow() int64 { return s.Part.FirstRow + s.Start }

// Steps returns the steps of all parts that are not written yet.
func (t *Tree) Steps() (steps []Step) {
	parts := t.Parts
	if t.blocks != nil {
		parts = t.blocks
	}
	isOnlyPart := len(parts) == 1
	for _, p := range parts {
		if p.written {
			continue
		}
		runs := p.Runs
		if len(runs) == 0 && isOnlyPart {
			runs = events.Stream{{}}
		}
		var start int64
		for _, run := range runs {
			steps = append(steps, Step{Part: p, Range: events.Range{Start: start, End: run.End}, Bytes: run.Bytes, Stored: run.Stored})
			start = run.End
		}
		if isOnlyPart {
			steps[len(steps)-1].End = events.All.End
		}
	}
	return steps
}

// WholeParts returns one step for each part that has rows.
func (t *Tree) WholeParts() []Step { return join(t.Steps(), math.MaxInt64) }

// Share returns the steps that are this rank's.
func Share(team ranks.Team, steps []Step) []Step {
	return join(ranks.Share(team, steps, func(s Step) int64 { return s.Bytes }), remoteStepBytes)
}

// ExactShare is Share for writing, where all wait for the slowest. Clusters are too large to balance a few of them
// among ranks, and to cut one means decompressing it twice. So ranks that meet inside a step divide its products.
func ExactShare(team ranks.Team, steps []Step) (mine []Step) {
	var total float64
	for _, s := range steps {
		total += float64(max(1, s.Bytes))
	}
	from := total * float64(team.Rank()) / float64(team.Size())
	to := total * float64(team.Rank()+1) / float64(team.Size())
	var start float64
	for _, s := range steps {
		size := float64(max(1, s.Bytes))
		share := batch.Share{From: max(0, (from-start)/size), To: min(1, (to-start)/size)}
		start += size
		if share.From >= share.To {
			continue
		}
		s.Stored = int64(float64(s.Stored) * (share.To - share.From))
		if share != (batch.Share{To: 1}) {
			s.Share = share
		}
		mine = append(mine, s)
	}
	return join(mine, remoteStepBytes)
}

// remoteStepBytes bounds what a remote input keeps in $TMPDIR. A step is read product by product, so little of its
// download can be dropped before it ends.
const remoteStepBytes = 6 << 20

// join makes one step of whole neighbours in one part. A step of a remote input stops growing at remoteLimit stored bytes.
func join(steps []Step, remoteLimit int64) (joined []Step) {
	for _, s := range steps {
		last := len(joined) - 1
		if last < 0 || joined[last].Part != s.Part || joined[last].Share != s.Share ||
			s.Part.isRemote() && joined[last].Stored >= remoteLimit {
			joined = append(joined, s)
			continue
		}
		joined[last].End = s.End
		joined[last].Bytes += s.Bytes
		joined[last].Stored += s.Stored
	}
	return joined
}

func (p *Part) isRemote() bool { return p.Source != nil && remote.IsURL(p.Source.Location) }

// Meter adds up the progress of one pass over a dataset. Each rank takes its own progress for that of all.
type Meter struct {
	// Total is the stored bytes of all steps.
	Total  int64
	done   atomic.Int64
	loader *Loader
}

// NewMeter returns a meter at 0.
func (d *Dataset) NewMeter() *Meter {
	m := &Meter{loader: d.Loader}
	for _, t := range d.Trees {
		for _, s := range t.Steps() {
			m.Total += s.Stored
		}
	}
	return m
}

// Skip counts steps as done.
func (m *Meter) Skip(steps []Step) {
	for _, s := range steps {
		m.done.Add(s.Stored)
	}
}

// Pipeline returns the options for the pass over one step.
func (m *Meter) Pipeline(s Step) batch.Options {
	options := m.loader.Pipeline()
	options.Share = s.Share
	if report := m.loader.Progress; report != nil {
		size := float64(s.Stored) * float64(m.loader.Team.Size())
		options.Progress = func(share float64) { report(min(m.Total, m.done.Add(int64(share*size))), m.Total) }
	}
	return options
}
