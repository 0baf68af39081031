package eventid

import "example.org/root2h5/events"

// Lumi is the run and the luminosity block of the first of some events. Each is 0 if the tree lacks it.
type Lumi struct {
	Known   bool  `json:"known"`
	Run     int64 `json:"run"`
	Lumisec int64 `json:"lumisec"`
	// Several says that some of the events are of another run or block.
	Several bool `json:"several,omitempty"`
	// MadeUp says that some of the events had no number, no run or no block.
	MadeUp bool `json:"made_up,omitempty"`
}

// Then returns the Lumi of l's events followed by others.
func (l Lumi) Then(later Lumi) Lumi {
	joined := l
	if !l.Known {
		joined = later
	}
	differs := later.Known && (later.Run != joined.Run || later.Lumisec != joined.Lumisec)
	joined.Several = l.Several || later.Several || differs
	joined.MadeUp = l.MadeUp || later.MadeUp
	return joined
}

// firstValue is the first value of a column that is seen a batch at a time.
type firstValue struct {
	value         int64
	known, varies bool
}

// note takes the next batch of the column, which is nil if the tree lacks it.
func (f *firstValue) note(c *events.Column, rows int64) {
	if c == nil || rows == 0 {
		return
	}
	if !f.known {
		*f = firstValue{value: c.Int(0), known: true}
	}
	for i := 0; i < int(rows) && !f.varies; i++ {
		f.varies = c.Int(i) != f.value
	}
}

func lumiOf(run, block firstValue) Lumi {
	return Lumi{Known: run.known || block.known, Run: run.value, Lumisec: block.value, Several: run.varies || block.varies}
}
