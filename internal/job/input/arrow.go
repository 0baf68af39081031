package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"example.org/root2h5/connector/arrowio"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/layout"
)

// ArrowFormat is the Format of an Arrow input, which is read as the conversion that its table is copied into.
const ArrowFormat = "Arrow"

func (s *Storage) isArrow() bool {
	head := make([]byte, 8)
	_, _ = s.ReadAt(head, 0) // whatever cannot be read is not the signature
	return arrowio.IsIPC(head)
}

// readArrow copies the table of an IPC stream or file into a temporary HDF5 file, and reads that.
func (f *File) readArrow(ctx context.Context, resources job.Resources) error {
	ctx, closeSpool := EnsureSpool(ctx)
	c := spoolOf(ctx).get(copyKey{name: f.Name, stamp: f.Stamp, isTable: true}, func(to *os.File) error {
		return f.copyTable(ctx, to, resources)
	})
	if c.err != nil {
		closeSpool()
		return fmt.Errorf("%s: %w", f.Name, c.err)
	}
	table, err := NewStorage(f.Name, c.File, c.size, "").OpenConversion(false)
	if err != nil {
		closeSpool()
		return err
	}
	table.Format = ArrowFormat
	table.Noun = "the Arrow stream"
	table.release = func() error {
		closeSpool()
		return nil
	}
	f.Conversion = table
	f.listConversion()
	return nil
}

// copyTable writes the table as HDF5. If nulls begin after the first record batch, it finds them all and starts over.
func (f *File) copyTable(ctx context.Context, to *os.File, resources job.Resources) error {
	const leastBatchLimit = 1 << 30
	options := arrowio.ReadOptions{MaxBatchBytes: max(leastBatchLimit, resources.Budget()), Batch: resources.Pipeline()}
	options.Batch.Memory = resources.Eighths(2)
	err := f.copyTableAs(ctx, to, options, resources)
	if !errors.Is(err, arrowio.ErrLateNull) {
		return err
	}
	options.Optional, err = arrowio.FindOptional(ctx, f.stream(), options)
	if err != nil {
		return err
	}
	if err := to.Truncate(0); err != nil {
		return err
	}
	return f.copyTableAs(ctx, to, options, resources)
}

func (f *File) copyTableAs(ctx context.Context, to *os.File, options arrowio.ReadOptions, resources job.Resources) error {
	r, err := arrowio.NewReader(f.stream(), options)
	if err != nil {
		return err
	}
	w := layout.NewWriter(to, layout.Options{OpenChunkBytes: resources.Eighths(1), Threads: resources.ThreadCount()})
	sink, err := w.AddTree(r.Schema())
	if err != nil {
		return err
	}
	entries, err := r.Copy(ctx, sink)
	if err != nil {
		return err
	}
	if err := sink.Close(entries); err != nil {
		return err
	}
	return w.Close()
}

// stream returns a reader of all the bytes, in order.
func (s *Storage) stream() io.Reader {
	if s.remote != nil {
		s.remote.Prefetch([]remote.Extent{{Size: s.Size}})
	}
	return io.NewSectionReader(s, 0, s.Size)
}
