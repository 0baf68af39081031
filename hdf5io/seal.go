package hdf5io

import (
	"errors"
	"fmt"
)

// sealedWriter stands for a group or dataset that is complete in the file, with all that is below it.
type sealedWriter struct{ node }

var errSealed = errors.New("it is sealed")

func (g *GroupWriter) setSealed(name string, address int64) {
	g.children.set(name, &sealedWriter{node{file: g.file, path: childPath(g.path, name), links: 1, address: address, sealed: true}})
}

// Seal writes the metadata of a child and of all below it now, and keeps only the child's address in memory.
// None of these objects may have a second link, and none can be changed or linked to afterwards. The child can still
// be removed. Seal must not run at the same time as a write to any dataset of the file.
func (g *GroupWriter) Seal(name string) error {
	return g.file.edit(func() error {
		child, err := childAs[ObjectWriter](g, name, "child")
		if err != nil {
			return err
		}
		set := collect(child)
		for n := range set.nodes {
			if n.links != 1 {
				return fmt.Errorf("%s: an object with %d links cannot be sealed", n.path, n.links)
			}
		}
		for _, d := range set.datasets {
			if err := d.Finish(); err != nil {
				return err
			}
		}
		if len(set.datasets) > 0 && g.file.k == 0 {
			// What is sealed is usually small, and an index takes a whole node however few chunks it has.
			g.file.k = smallestK
		}
		out := g.file.beginMetadata()
		set.write(out, g.file.k)
		out.flush()
		for n := range set.nodes {
			n.sealed = true
		}
		g.setSealed(name, child.base().address)
		return g.file.out.err()
	})
}
