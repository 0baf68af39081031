package convert

import (
	"example.org/root2h5/layout"
)

// fileOptions returns how the HDF5 file is written, once the inputs have been surveyed.
func (c *converter) fileOptions() layout.Options {
	options := c.layout()
	options.EventTree = c.eventTree
	options.Lossy, options.WillContinue = c.lossy, c.willContinue
	return options
}

// eventTree returns the path of the first tree of events, if there is one.
func (d *dataset) eventTree() []string {
	for _, t := range d.trees {
		if t.hasEvents() {
			return t.schema.Path
		}
	}
	return nil
}
