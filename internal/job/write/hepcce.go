package write

import (
	"context"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/store/eventid"
	"example.org/root2h5/layout"
)

// HEPCCEObstacles are what keeps HEP-CCE's reader from reading an event tree right. convert.HEPCCEObstacles describes them.
type HEPCCEObstacles struct {
	NotClasses    []string
	SeveralBlocks bool
	MadeUpIDs     bool
}

// isForHEPCCE reports whether the output has the format of HEP-CCE's reader.
func (c *conversion) isForHEPCCE() bool {
	return c.Layout == layout.Packed && c.Serializer == record.ROOT
}

// identifyStep prepares to give the layout the IDs of a step, whose batches count their rows from its start.
func (w *writer) identifyStep(ctx context.Context, t *dataset.Tree, step dataset.Step, rows events.Source) error {
	if !w.isForHEPCCE() || !slices.Equal(t.Schema().Path, w.dataset.EventTree()) {
		return nil
	}
	if step.Part.Source != nil {
		sources, err := t.Original(ctx, step, eventid.Products)
		if err != nil {
			return err
		}
		w.stepIDs = eventid.NewReader(step.FirstRow(), sources...)
		return nil
	}
	if step.Part.Stored() == nil { // sorted rows have only the products that are kept
		w.stepIDs = eventid.NewReader(step.FirstRow(), rows)
		return nil
	}
	stored, err := eventid.StoredReader(step.Part.Stored())
	w.stepIDs = func(rows events.Range) ([]uint64, eventid.Lumi, error) {
		return stored(events.Range{Start: step.Start + rows.Start, End: step.Start + rows.End})
	}
	return err
}

func (c *conversion) findHEPCCEObstacles(written *input.Storage) (map[int]HEPCCEObstacles, error) {
	if !c.isForHEPCCE() {
		return nil, nil
	}
	stored, err := written.OpenConversion(false)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	found := map[int]HEPCCEObstacles{}
	for i, tree := range stored.Trees() {
		lumi, isLumi := eventid.LumiOf(tree)
		if !isLumi {
			continue
		}
		obstacles := HEPCCEObstacles{SeveralBlocks: lumi.Several, MadeUpIDs: lumi.MadeUp}
		for _, p := range tree.Schema().Products {
			if p.Form == "" || dataset.WhyNotItsClass(p) != "" {
				obstacles.NotClasses = append(obstacles.NotClasses, p.Name)
			}
		}
		found[i] = obstacles
	}
	return found, nil
}
