package layout

import (
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/store/eventid"
)

// In the packed layout the event tree is also /Lumi, with the number of each event and the run and block of the first.

func lumiAttrs(l *eventid.Lumi) []attribute {
	return []attribute{{runAttr, l.Run}, {lumisecAttr, l.Lumisec}}
}

// checkLumi looks at the link /Lumi, and reads the event numbers, which no product's reader does.
func (t *source) checkLumi(group *hdf5io.Group, ids *hdf5io.Dataset, entry datasetEntry) error {
	lumi, err := openAs[*hdf5io.Group](t.file.root, lumiName)
	if err != nil {
		return err
	}
	if lumi.Address() != group.Address() {
		return columnar.Altered(lumi.Path(), "it is no longer the same group as %s", group.Path())
	}
	stored, err := t.stored(ids, entry, t.blockSums)
	if err != nil {
		return err
	}
	for rows := range stored.blocks().All {
		data, err := stored.load(nil, rows)
		if err != nil {
			return err
		}
		pool.Bytes.Put(data)
	}
	return nil
}

// Lumi implements [eventid.Stored].
func (t *source) Lumi() (eventid.Lumi, bool) {
	if t.entry.Lumi == nil {
		return eventid.Lumi{}, false
	}
	lumi := *t.entry.Lumi
	// A file may have counted its events without saying so.
	lumi.MadeUp = lumi.MadeUp || slices.ContainsFunc(t.entry.Datasets, func(d datasetEntry) bool {
		return d.Path == eventIDsName && d.Items > 0
	})
	return lumi, true
}

// EventIDs implements [eventid.Stored].
func (t *source) EventIDs() (eventid.Reader, error) {
	lumi, _ := t.Lumi()
	p, err := t.plan()
	if err != nil {
		return nil, err
	}
	group, err := t.group()
	if err != nil {
		return nil, err
	}
	dataset, err := openAs[*hdf5io.Dataset](group, eventIDsName)
	if err != nil {
		return nil, err
	}
	ids, err := t.stored(dataset, t.entry.Datasets[p.ids.Index], t.blockSums)
	if err != nil {
		return nil, err
	}
	return func(rows events.Range) ([]uint64, eventid.Lumi, error) {
		numbers, err := readNumbers(ids, rows)
		return numbers, lumi, err
	}, nil
}

// readNumbers reads rows of uint64 from a copy of an array, in whole blocks, since those have the checksums.
func readNumbers(array storedArray, rows events.Range) ([]uint64, error) {
	numbers := make([]uint64, rows.Len())
	step := array.entry.BlockRows
	for start := rows.Start - rows.Start%step; start < min(rows.End, array.entry.Rows); start += step {
		block := events.Range{Start: start, End: min(start+step, array.entry.Rows)}
		data, err := array.load(nil, block)
		if err != nil {
			return nil, err
		}
		for row := max(rows.Start, block.Start); row < min(rows.End, block.End); row++ {
			numbers[row-rows.Start] = le.Uint64(data[(row-start)*int64(packedEnd.Width()):])
		}
		pool.Bytes.Put(data)
	}
	return numbers, nil
}
