package npy

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/columnar"
)

// readerMemory is what a reader of all of a tree's columns may need for one block of each.
const readerMemory = 64 << 20

// sink is the [events.Sink] of one tree.
type sink struct {
	store   *Writer
	item    item
	ledger  *columnar.Ledger
	columns *columnar.Writer
	files   []*fileWriter
	// unstored counts the batches that have a place, and have not been written there.
	unstored atomic.Int64
}

func newSink(w *Writer, ledger *columnar.Ledger, isObject bool) (*sink, error) {
	p, err := w.planner.plan(ledger.Tree, isObject)
	if err != nil {
		return nil, err
	}
	if err := w.folder.mkdir(slices.Concat(p.above, p.directories)...); err != nil {
		return nil, err
	}
	s := &sink{store: w, ledger: ledger, item: item{Path: p.path, IsObject: isObject, Arrays: make([]arrayEntry, len(p.files))}}
	arrays := make([]columnar.ArrayWriter, len(p.files))
	for i, f := range p.files {
		s.item.Arrays[i] = arrayEntry{
			Path: f.Path, BlockRows: f.blockRows(columnar.BlockBytes(readerMemory / int64(len(p.files)))), Checksums: []byte{},
		}
		s.files = append(s.files, &fileWriter{f, w.folder, &s.item.Arrays[i]})
		arrays[i] = s.files[i]
		if err := w.folder.with(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, func(*os.File) error { return nil }); err != nil {
			return nil, err
		}
	}
	s.columns = columnar.NewWriter(ledger.Tree, p.nodes, arrays)
	return s, nil
}

func (s *sink) Append(b *events.Batch) (store func() error, err error) {
	if err := s.ledger.Count(b); err != nil {
		return nil, fmt.Errorf("%s: %w", s.item.Path, err)
	}
	s.unstored.Add(1)
	write := s.columns.Reserve(b)
	return func() error {
		if err := write(); err != nil {
			return s.store.about(err)
		}
		s.unstored.Add(-1)
		return nil
	}, nil
}

func (s *sink) Close(entries int64) error {
	first, err := s.ledger.Close(entries)
	if err == nil {
		err = s.finish()
	}
	err = s.store.about(err)
	if first {
		s.store.err = err
	}
	return err
}

func (s *sink) finish() error {
	if s.unstored.Load() != 0 {
		return errors.New(s.item.Path + ": a batch has not been stored")
	}
	if err := parallel.Each(mostOpen, len(s.files), func(i int) error { return s.files[i].finish() }); err != nil {
		return err
	}
	s.item.Schema = columnar.EncodeSchema(s.ledger.Tree)
	text, err := json.Marshal(s.item)
	s.store.manifest.Items = append(s.store.manifest.Items, text)
	return err
}

// fileWriter is the [columnar.ArrayWriter] of a file.
type fileWriter struct {
	*file
	folder folder
	entry  *arrayEntry
}

func (w *fileWriter) Extend(rows int64) int64 {
	w.entry.Rows += rows
	return w.entry.Rows - rows
}

func (w *fileWriter) WriteAt(row int64, data []byte) error {
	return w.folder.with(w.Path, os.O_WRONLY, func(f *os.File) error {
		_, err := f.WriteAt(data, w.start+row*w.width())
		return err
	})
}

// finish writes the header and makes the links. It sums the blocks only now, for their rows come in any order.
func (w *fileWriter) finish() error {
	err := w.folder.with(w.Path, os.O_RDWR, func(f *os.File) error {
		if _, err := f.WriteAt(w.header(w.entry.Rows), 0); err != nil {
			return err
		}
		for rows := range (columnar.Blocks{Rows: w.entry.Rows, BlockRows: w.entry.BlockRows}).All {
			data, err := w.appendRows(nil, f, rows)
			if err != nil {
				return err
			}
			w.entry.Checksums = binary.LittleEndian.AppendUint32(w.entry.Checksums, columnar.Checksum(data))
			pool.Bytes.Put(data)
		}
		return f.Sync()
	})
	for _, path := range w.links {
		if err == nil {
			err = w.folder.link(w.Path, path)
		}
	}
	return err
}
