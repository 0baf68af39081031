package root2h5

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"example.org/root2h5/internal/store/output"
)

// progress is the record that a file has once it has had a checkpoint. docs/format.md describes its JSON.
type progress struct {
	// Complete says that the file has been closed, and lacks at most its name.
	Complete bool `json:"complete,omitempty"`
	// States has the state of each rank, or one for all if they are equal.
	States [][]byte `json:"states,omitempty"`
	// Stamp is that of the file that was at the path when the writing began, and Appends says that it was copied.
	Stamp   string `json:"stamp,omitempty"`
	Appends bool   `json:"appends,omitempty"`
}

// Checkpoint puts on disk all events that have been written, together with state: whatever the program needs in order to go
// on from here, such as the number of its next event. If the program is killed or fails later, a run with the option
// [Resume] continues the file from this point, and gets the state from [FileWriter.Resumed].
//
// Call it when no goroutine is writing, so that the state describes the events. All writers stay usable.
// Of several ranks, each calls it, with a state of its own.
func (f *FileWriter) Checkpoint(state []byte) error {
	return f.trees.do(func() error {
		if !f.output.CanCheckpoint() {
			return errors.New("an append can take checkpoints only with the option Resume")
		}
		f.willContinue = true
		defer func() { f.willContinue = false }()
		return f.trees.whileClosed(func() error { return f.save(state) })
	})
}

// save completes the partial file as far as it goes, and opens it again.
func (f *FileWriter) save(state []byte) error {
	ctx := context.Background()
	states, err := f.gatherStates(ctx, state)
	if err != nil {
		return err
	}
	if err := f.setProgress(progress{States: states}); err != nil {
		return err
	}
	if err := f.store.Close(); err != nil {
		return err
	}
	f.hasCheckpoint = true
	if err := f.output.Sync(); err != nil {
		return err
	}
	return f.use(f.output.Continue(ctx))
}

// gatherStates returns the value of progress.States on rank 0.
func (f *FileWriter) gatherStates(ctx context.Context, own []byte) ([][]byte, error) {
	if f.team.Size() == 1 {
		return [][]byte{own}, nil
	}
	states, err := f.team.Comm.Gather(ctx, own)
	if !slices.ContainsFunc(states, func(state []byte) bool { return !bytes.Equal(state, own) }) {
		return [][]byte{own}, err
	}
	return states, err
}

func (f *FileWriter) setProgress(p progress) error {
	p.Stamp = f.earlier.stamp
	p.Appends = f.start.Appends
	data, err := json.Marshal(p)
	f.store.SetMeta(output.CheckpointName, data)
	return err
}

// Resumed returns the state that this rank gave to the checkpoint from which the file goes on.
// If the writing starts from the beginning, ok is false.
func (f *FileWriter) Resumed() (state []byte, ok bool) {
	states := f.start.States
	if len(states) == 0 {
		return nil, false
	}
	return bytes.Clone(states[min(f.team.Rank(), len(states)-1)]), true
}
