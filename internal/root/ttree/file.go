package ttree

import (
	"context"
	"fmt"

	"github.com/klauspost/compress/zlib"
	"go-hep.org/x/hep/groot/riofs"
	"go-hep.org/x/hep/groot/rtree"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
)

// File is a ROOT file that is being written. It belongs to one goroutine.
type File struct {
	file        *riofs.File
	directories map[string]riofs.Directory
}

// Create starts a file, in place of any at the path, that calls itself by a name. It must be closed.
func Create(path, name string) (_ *File, err error) {
	defer catch(&err)
	file, err := riofs.Create(path, riofs.WithZlib(1), withName(name))
	if err != nil {
		return nil, err
	}
	return &File{file: file, directories: map[string]riofs.Directory{}}, nil
}

// Close completes the file.
func (f *File) Close() (err error) {
	defer catch(&err)
	return f.file.Close()
}

func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("go-hep failed: %v", cause)
	}
}

func (f *File) directory(path []string) (dir riofs.Directory, err error) {
	dir, key := f.file, ""
	for _, name := range path {
		key += "/" + name
		if f.directories[key] == nil {
			f.directories[key], err = dir.Mkdir(name)
			if err != nil {
				return nil, err
			}
		}
		dir = f.directories[key]
	}
	return dir, nil
}

// Write adds the tree of a plan. It takes about three times options.Memory: for the columns, their values in Go and
// the baskets.
func (f *File) Write(ctx context.Context, p *Plan, options batch.Options) (err error) {
	defer catch(&err)
	last := len(p.tree.Path) - 1
	dir, err := f.directory(p.tree.Path[:last])
	if err != nil {
		return err
	}
	const mostInCluster = 16 << 20
	w := &filler{branches: p.branches(), clusterBytes: int(min(max(1, options.Memory/2), mostInCluster))}
	if err := w.start(dir, p.tree.Path[last], p.tree.Title); err != nil {
		return err
	}
	products := make([]int, len(p.tree.Products))
	for i := range products {
		products[i] = i
	}
	for window, err := range batch.Ordered(ctx, p.source, products, events.Range{End: p.tree.Entries}, options) {
		if err == nil {
			err = w.fill(window)
		}
		if err != nil {
			return err
		}
	}
	w.endBaskets()
	return w.tree.Close()
}

// filler writes the entries of one tree. All its baskets end together, which bounds their memory.
type filler struct {
	tree     rtree.Writer
	branches []*branch
	controls []controls
	// held counts the bytes in the open baskets.
	held, clusterBytes int
}

func (w *filler) start(dir riofs.Directory, name, title string) (err error) {
	vars := make([]rtree.WriteVar, len(w.branches))
	for i, b := range w.branches {
		vars[i] = b.WriteVar
	}
	w.tree, err = rtree.NewWriter(dir, name, vars, rtree.WithTitle(title))
	if err != nil {
		return err
	}
	for i, written := range w.tree.Branches() {
		w.controls = append(w.controls, takeControl(written, w.branches[i]))
	}
	return nil
}

func (w *filler) fill(window *batch.Window) error {
	setters := make([]func(int) int, len(w.branches))
	for i, b := range w.branches {
		setters[i] = b.load(window.Columns[b.product])
	}
	for row := range int(window.Len()) {
		if w.held >= w.clusterBytes {
			if err := w.nextCluster(); err != nil {
				return err
			}
		}
		if err := w.writeRow(setters, row); err != nil {
			return err
		}
	}
	return nil
}

func (w *filler) writeRow(setters []func(int) int, row int) error {
	const mostInEntry = 1<<30 - 1<<25 // leaves room for a cluster in ROOT's largest buffer
	var large []controls
	for i, set := range setters {
		size := set(row)
		if size > mostInEntry {
			return &UnfitError{[]string{w.branches[i].Name}, "an entry is too large for a basket"}
		}
		w.held += size
		if size > firstOffsets {
			large = append(large, w.controls[i])
		}
	}
	_, err := w.tree.Write()
	for _, c := range large {
		c.mendOffsets()
	}
	return err
}

func (w *filler) nextCluster() error {
	w.endBaskets()
	if err := w.tree.Flush(); err != nil {
		return err
	}
	for _, c := range w.controls {
		c.nextBasket()
	}
	w.held = 0
	return nil
}

func (w *filler) endBaskets() {
	trial, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	for _, c := range w.controls {
		c.endBasket(trial)
	}
}
