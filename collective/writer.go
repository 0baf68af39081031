package collective

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/layout"
	"example.org/root2h5/mpi"
	"example.org/root2h5/schema"
)

// Options says how a rank writes.
type Options struct {
	// File describes the file. Rank 0's holds for all, apart from WillContinue, SeveralOpen, Threads and Serializer,
	// which are each rank's own.
	File layout.Options
	// SpoolDir is where this rank keeps its temporary files, which have no name and so cannot be left behind.
	// If it is empty, it is that of [os.TempDir]. A local disk is best.
	SpoolDir string
}

// Writer is one rank's [events.StoreWriter]. Its methods belong to one goroutine.
type Writer struct {
	peers   peers
	file    hdf5io.Storage
	options Options
	// store is the file's structure, which only rank 0 has.
	store *layout.Writer
	// open stays 0 in a job of one rank, whose store does the counting.
	open columnar.OpenTrees
	// err is set once the writer is closed.
	err error
}

var errClosed = fmt.Errorf("the writer is closed: %w", fs.ErrClosed)

// Create starts a new file. Each rank gives its own descriptor of it, which it closes after the writer.
// The end of ctx fails the job.
func Create(ctx context.Context, comm mpi.Comm, file hdf5io.Storage, options Options) *Writer {
	w := &Writer{peers: peers{ctx, comm}, file: file, options: options}
	if comm.Rank() == 0 {
		w.store = layout.NewWriter(file, options.File)
	}
	return w
}

// Reopen is Create for a finished file, which is continued as by [layout.Reopen], with the same promise about crashes.
// Only rank 0 reads the file and uses size. If it fails, the others hear of it in their next collective call.
func Reopen(ctx context.Context, comm mpi.Comm, file hdf5io.Storage, size int64, options Options) (*Writer, error) {
	w := &Writer{peers: peers{ctx, comm}, file: file, options: options}
	if comm.Rank() == 0 {
		var err error
		w.store, err = layout.Reopen(file, size, options.File)
		if err != nil {
			return nil, w.peers.check(err)
		}
	}
	return w, nil
}

// AddTree starts a tree on all ranks, which give the same path, products, types and counters. Titles and attributes are rank 0's.
// The sink's Close takes this rank's own number of entries. If several trees are open, all ranks close them in the same order.
func (w *Writer) AddTree(tree *schema.Tree) (events.Sink, error) {
	sink, err := w.addTree(tree)
	return sink, w.peers.check(err)
}

func (w *Writer) addTree(tree *schema.Tree) (events.Sink, error) {
	if err := w.checkCanAdd(); err != nil {
		return nil, err
	}
	if w.peers.Size() == 1 {
		sink, err := w.store.AddTree(tree)
		if err != nil {
			return nil, err
		}
		return abortingSink{sink, w.peers}, nil
	}
	open, err := w.openOnAllRanks(tree)
	if err != nil {
		return nil, err
	}
	s, err := newShare(w, open)
	if err != nil {
		return nil, err
	}
	w.open++
	return abortingSink{s, w.peers}, nil
}

func (w *Writer) checkCanAdd() error {
	return cmp.Or(w.err, w.open.CheckAdd(w.options.File.SeveralOpen))
}

// AddObject stores an object on rank 0. It is not collective: the others need not call it, and there it does nothing.
func (w *Writer) AddObject(o *events.Object) error {
	if err := w.checkCanAdd(); err != nil || w.store == nil {
		return w.peers.check(err)
	}
	return w.peers.check(w.store.AddObject(o))
}

// SetMeta stores a record on rank 0, and does nothing on the others.
func (w *Writer) SetMeta(name string, data []byte) {
	if w.store != nil {
		w.store.SetMeta(name, data)
	}
}

// SetAttributes is [layout.Writer.SetAttributes] on rank 0, and does nothing on the others.
func (w *Writer) SetAttributes(attributes schema.Attributes) error {
	if w.store == nil {
		return nil
	}
	return w.peers.check(w.store.SetAttributes(attributes))
}

// Close returns on each rank once the file is complete and synced. It closes neither the file nor the Comm.
func (w *Writer) Close() error {
	if errors.Is(w.err, errClosed) {
		return w.err
	}
	err := w.complete()
	w.err = errClosed
	return w.peers.check(err)
}

func (w *Writer) complete() error {
	if err := w.peers.failure(w.open.CheckNone()); err != nil {
		return err
	}
	if w.store != nil {
		if err := w.store.Close(); err != nil {
			return err
		}
		if err := w.file.Sync(); err != nil {
			return err
		}
	}
	agreed, err := ranks.Broadcast(w.peers.ctx, w.peers, announcement{Complete: true})
	if err == nil && !agreed.Complete {
		err = errors.New("the writer was closed while rank 0 adds another tree")
	}
	return err
}

// abortingSink makes any failure of a sink that of the job, and ends the work of a job that has failed.
type abortingSink struct {
	sink  events.Sink
	peers peers
}

func (s abortingSink) Append(b *events.Batch) (func() error, error) {
	if err := s.peers.failure(nil); err != nil {
		return nil, s.peers.check(err)
	}
	store, err := s.sink.Append(b)
	if err != nil {
		return nil, s.peers.check(err)
	}
	return func() error { return s.peers.check(store()) }, nil
}

func (s abortingSink) Close(entries int64) error { return s.peers.check(s.sink.Close(entries)) }
