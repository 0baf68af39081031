package hdf5io

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"example.org/root2h5/internal/pool"
)

// Group returns a child that is a group. If there is no such child, the error matches [fs.ErrNotExist].
func (g *GroupWriter) Group(name string) (child *GroupWriter, err error) {
	err = g.file.edit(func() error {
		child, err = childAs[*GroupWriter](g, name, "group")
		return err
	})
	return child, err
}

// Child returns a child of any kind. If there is no such child, the error matches [fs.ErrNotExist].
func (g *GroupWriter) Child(name string) (child ObjectWriter, err error) {
	err = g.file.edit(func() error {
		child, err = childAs[ObjectWriter](g, name, "child")
		return err
	})
	return child, err
}

func childAs[T ObjectWriter](g *GroupWriter, name, what string) (child T, err error) {
	found, _ := g.children.get(name)
	child, ok := found.(T)
	switch {
	case found == nil:
		err = within(g.path, &kindError{fmt.Sprintf("no object %q", name), fs.ErrNotExist})
	case !ok:
		err = fmt.Errorf("%s is not a %s", childPath(g.path, name), what)
	}
	return child, err
}

// Remove frees a name. An object goes with its last link, and its data becomes dead space.
// If there is no such child, the error matches [fs.ErrNotExist].
func (g *GroupWriter) Remove(name string) error {
	return g.file.edit(func() error {
		if g.sealed {
			return within(g.path, errSealed)
		}
		child, err := childAs[ObjectWriter](g, name, "child")
		if err == nil {
			g.children.set(name, nil)
			unlink(child)
		}
		return err
	})
}

func unlink(object ObjectWriter) {
	object.base().links--
	group, ok := object.(*GroupWriter)
	if !ok || group.links > 0 {
		return
	}
	children := group.children.values
	group.children = named[ObjectWriter]{}
	for _, child := range children {
		if child != nil {
			unlink(child)
		}
	}
}

// ContinueDataset lets a chunked dataset that [Reopen] found take more rows. The spec is the one that it was created with.
//
// Only a last, partial chunk is read, to be written again elsewhere; a dataset that got a short chunk gets a whole one.
// Check, if not nil, first sees that chunk as OnChunk once did, and can refuse it.
func (g *GroupWriter) ContinueDataset(name string, spec DatasetSpec, check func(index int64, rows []byte) error) (d *DatasetWriter, err error) {
	var old *Dataset
	err = g.file.edit(func() error {
		d, err = childAs[*DatasetWriter](g, name, "chunked dataset")
		if err == nil {
			old = d.old
			d.old = nil
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case old == nil:
		return nil, within(d.path, errors.New("it is new, or has been continued already"))
	}
	if err := d.resume(old, spec, check); err != nil {
		return nil, g.file.out.fail(within(d.path, err))
	}
	return d, nil
}

func (d *DatasetWriter) resume(old *Dataset, spec DatasetSpec, check func(index int64, rows []byte) error) error {
	was := d.spec
	if err := d.configure(spec); err != nil {
		return err
	}
	if spec.Type != was.Type || !slices.Equal(spec.Dims, was.Dims) || d.storedChunkRows() != was.ChunkRows ||
		d.pipelineFor(was.ChunkRows).filters() != was.Filters {
		return errors.New("it has another type, shape of chunk or filters")
	}
	d.finished = false
	last := pendingChunk{index: d.rows / spec.ChunkRows, rows: d.rows % spec.ChunkRows}
	if last.rows == 0 {
		return nil
	}
	s, err := selectRows(nil, old.shape, d.rows-last.rows, last.rows)
	if err == nil {
		err = old.checkStored(s)
	}
	if err != nil {
		return err
	}
	if d.chunks[last.index].mask != waitingMask {
		last.forcedMask = skipZFP
	}
	last.data = pool.Bytes.Get(int(last.rows * d.rowSize))
	err = old.read(s, last.data)
	if err == nil && check != nil {
		err = check(last.index, last.data)
	}
	d.chunks = d.chunks[:last.index]
	d.pending = []pendingChunk{last}
	return err
}
