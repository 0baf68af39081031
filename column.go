package root2h5

import (
	"context"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/structs"
	"example.org/root2h5/schema"
)

// Column returns every value of a product, such as "Jet_pt", or of a member, such as "muons/track/pt".
// V is the type of one value outside any lists: float32 for a list of floats. All that it returns is yours to keep.
//
// There is one slice of offsets for each list around the values, outermost first, and each starts with 0.
// So within one list, entry i has values[offsets[0][i]:offsets[0][i+1]].
//
// A short column keeps only one core busy, so read many of them from a goroutine for each core.
//
// It takes the options [Entries] and [Limits].
func Column[V any](ctx context.Context, source events.Source, path string, options ...Option) (values []V, offsets [][]int64, err error) {
	s, err := configure("Column", options, "Entries", "Limits")
	if err != nil {
		return nil, nil, err
	}
	var flat structs.Flat[V]
	j := newJob(source, s, func(tree *schema.Tree) (structs.Binding, error) { return flat.Bind(tree, path) })
	for w, err := range j.windows(ctx) {
		if err == nil {
			share := float64(w.End-s.entries.Start) / float64(j.entries.End-s.entries.Start)
			err = flat.Append(w.Columns[0], int(w.Len()), share)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	flat.Trim()
	return flat.Values, flat.Offsets, nil
}
