// Package split is the contract between packages layout and collective, for a tree that several processes write.
//
// A sink has two halves. An [Encoder] turns batches into rows, and a [Tree] is the datasets that take those rows. The sink
// that a layout.Writer returns joins the halves, and also implements Tree. Package collective splits them: each rank
// encodes into a spool of its own, and rank 0 then gives its Tree the chunks and the [Tally] of every rank.
package split

import (
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/eventid"
)

// Tree is the datasets of a tree that is being written. Different datasets may be filled concurrently.
// A caller who uses these methods does not call the sink's Append or Close.
type Tree interface {
	// NewEncoder returns an encoder whose rows go elsewhere than to the file, with offsets that count from 0.
	// It calls writer once for each dataset, in the order of their numbers.
	NewEncoder(writer func(hdf5io.DatasetSpec) RowWriter) (Encoder, error)
	// Dataset returns the writer of a dataset in the file. CloseWith finishes it.
	Dataset(index int) *hdf5io.DatasetWriter
	// Finish writes the partial chunk of a dataset that is not in the file, as CloseWith does for those that are.
	Finish(d *hdf5io.DatasetWriter) error
	// Claim is [hdf5io.Writer.Claim] for the tree's file.
	Claim(size int64) (address int64)
	// Adopt appends chunks that have been copied to claimed space.
	Adopt(p Piece) error
	// Tally returns what the tree had when it was opened.
	Tally() Tally
	// CloseWith writes the partial chunks, once every write has returned, and adds to the tree's counts.
	CloseWith(added Tally) error
}

// Encoder turns the batches of a tree into rows of its datasets. It allows the concurrency of an [events.Sink].
type Encoder interface {
	// Append is that of an [events.Sink].
	Append(b *events.Batch) (store func() error, err error)
	// Close returns what the encoder was given, once every store has returned.
	Close(entries int64) (Tally, error)
}

// Piece is one rank's chunks of one dataset.
type Piece struct {
	Dataset int
	Rows    int64
	Chunks  []hdf5io.Chunk
	// Checksums has the CRC-32C of the rows of each chunk.
	Checksums []uint32
	// WorstError is the most that ZFP changed a value.
	WorstError float64
}

// RowWriter takes the rows of one dataset, as an [hdf5io.DatasetWriter] does.
type RowWriter interface {
	Extend(rows int64) (start int64)
	WriteAt(start int64, data []byte) error
	WriteVarLenAt(start int64, data []byte, ends []int64) error
}

// Tally counts what a tree has been given.
type Tally struct {
	Entries int64
	// Products has the entries of each product.
	Products []int64
	// Items has, for each dataset of offsets, its last one, and for each of variable-length rows, their bytes.
	// For the other datasets it has 0.
	Items []int64
	// Lumi is for the tree that is also /Lumi.
	Lumi eventid.Lumi
}

// Add adds the counts of more entries of the same tree.
func (t *Tally) Add(more Tally) {
	t.Entries += more.Entries
	t.Lumi = t.Lumi.Then(more.Lumi)
	for i, n := range more.Products {
		t.Products[i] += n
	}
	for i, n := range more.Items {
		t.Items[i] += n
	}
}
