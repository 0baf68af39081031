// Package output holds an output from before its first byte is written until it is committed.
//
// An [Output] hands out the events.StoreWriter that a job writes to. Closing that writer completes the content, but
// does not show it to anyone: the job may still read it back and compare it. Only Commit gives it the output's name,
// in one step, and Release undoes whatever was not committed. [HDF5] also keeps other jobs out, and can be continued
// at checkpoints, by appends and by several ranks. [NPY] is written in one go.
package output

import (
	"context"
	"io"

	"example.org/root2h5/events"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// The names of the records by which each kind of job knows the files of the other.
const (
	// RecordName is that of the converter's record.
	RecordName = "conversion"
	// CheckpointName is that of the record that the library keeps in a file that has had a checkpoint.
	CheckpointName = "checkpoint"
)

// Output is an output that a job has claimed. All ranks call each method, in the same order.
type Output interface {
	// Unfinished returns the name under which an earlier run may have left a checkpoint, or "".
	Unfinished() string
	// Begin starts to write, in place of any attempt before it.
	Begin(ctx context.Context, plan Plan) (events.StoreWriter, error)
	// CanCheckpoint reports whether what was begun outlives the job once its writer is closed, and so can be resumed.
	CanCheckpoint() bool
	// Continue opens again what the last writer has completed.
	Continue(ctx context.Context) (events.StoreWriter, error)
	// Written returns what the last writer has completed.
	Written(ctx context.Context) (Content, error)
	// Commit makes that the output, unless ctx has ended. On rank 0, the error is nil exactly if it did.
	Commit(ctx context.Context) error
	// Release lets go of the output. It leaves nothing of an uncommitted one, but for a checkpoint that is to be kept.
	Release(keepCheckpoint bool)
}

// AttributeWriter is the writer of an [HDF5] output, which can give attributes to the whole file.
type AttributeWriter interface {
	events.StoreWriter
	SetAttributes(schema.Attributes) error
}

// Plan says how to begin.
type Plan struct {
	// Options say how an HDF5 file is written.
	Options layout.Options
	// Existing is the output's present content, if it is being appended to.
	Existing *layout.File
	// Grows says that only the new rows will be written. Otherwise all are, and the result takes Existing's place.
	Grows bool
	// Copies says that only the new rows will be written, but after a copy of the output's bytes, which can have checkpoints.
	// It needs neither Existing nor Grows.
	Copies bool
	// Resumes says to go on from the checkpoint, if the output can have one.
	Resumes bool
}

// Content is the bytes of a file or, if Reader is nil, a directory.
type Content struct {
	Reader    io.ReaderAt
	Size      int64
	Directory string
}
