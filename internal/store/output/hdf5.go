package output

import (
	"context"
	"io"

	"example.org/root2h5/collective"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/layout"
)

// HDF5 is the [Output] of one HDF5 file. It writes a partial file, which Commit renames. An append may instead write
// past the end of the output itself, and Commit then writes the superblock.
type HDF5 struct {
	// Intercept, if not nil, lets a test stand between the writer and the file.
	Intercept func(hdf5io.Storage) hdf5io.Storage

	team    ranks.Team
	name    string
	partial string
	// claim is rank 0's hold on the output.
	claim *wholefile.Claim
	// attempt is the zero value until Begin.
	attempt
}

type attempt struct {
	options layout.Options
	file    *wholefile.File
	// inPlace says that file is the output itself, and oldSize is then its size before the append.
	inPlace bool
	oldSize int64
	// superblock is the one that Commit is to write in place. Until then the output has its old content.
	superblock []byte
	// mayHaveCommitted says that the disk may hold that superblock.
	mayHaveCommitted bool
}

// ClaimHDF5 keeps all other jobs from an output until Release. remedy names the option that would replace the output.
func ClaimHDF5(ctx context.Context, team ranks.Team, name string, intent wholefile.Intent, remedy string) (*HDF5, error) {
	o := &HDF5{team: team, name: name, partial: wholefile.PartialName(wholefile.Target(name, intent))}
	err := team.Lead(ctx, func() (err error) {
		o.claim, err = wholefile.NewClaim(name, intent, remedy)
		return err
	})
	if err != nil {
		o.Release(true)
		return nil, err
	}
	if !team.IsLeader() { // all ranks have to agree on what exists
		wholefile.Refresh(name)
		wholefile.Refresh(o.partial)
	}
	return o, nil
}

// Unfinished implements [Output].
func (o *HDF5) Unfinished() string { return o.partial }

// Begin implements [Output]. The caller has checked that the existing output, or the checkpoint, can be continued.
func (o *HDF5) Begin(ctx context.Context, plan Plan) (events.StoreWriter, error) {
	o.abandon()
	inPlace, err := ranks.FromLeader(ctx, o.team, func() (bool, error) { return o.chooseFile(plan) })
	if err != nil {
		return nil, err
	}
	o.inPlace = inPlace
	o.options = plan.Options
	o.options.Checked = true
	if plan.Existing != nil && !plan.Grows {
		o.options.Replaces = plan.Existing
		o.options.StartOver = inPlace
	}
	if inPlace || plan.Resumes {
		return o.Continue(ctx)
	}
	if err := o.team.Lead(ctx, func() error { return o.file.Temporary.Truncate(0) }); err != nil {
		return nil, err
	}
	if plan.Copies {
		if err := o.team.Lead(ctx, o.copyExisting); err != nil {
			return nil, err
		}
		return o.Continue(ctx)
	}
	if err := o.attach(); err != nil {
		return nil, err
	}
	if o.team.Size() == 1 {
		return layout.NewWriter(o.storage(), o.options), nil
	}
	return collective.Create(ctx, o.team.Comm, o.storage(), o.collectiveOptions()), nil
}

// chooseFile takes a file from rank 0's claim, and reports whether it is the output itself.
func (o *HDF5) chooseFile(plan Plan) (inPlace bool, err error) {
	inPlace = plan.Grows
	if plan.Copies || plan.Existing != nil && !plan.Grows {
		canCopy, err := o.claim.PrepareCopy()
		if err != nil {
			return false, err
		}
		inPlace = !canCopy
	}
	if !inPlace {
		o.file, err = o.claim.Partial()
		return false, err
	}
	o.file = o.claim.Existing
	o.oldSize, err = o.file.Size()
	return true, err
}

// copyExisting fills the empty partial file with the output's bytes. A file system that can share them does so.
func (o *HDF5) copyExisting() error {
	if _, err := io.Copy(o.file.Temporary, o.claim.Existing.Temporary); err != nil {
		return wholefile.About(o.name, err)
	}
	return o.file.Sync()
}

// Sync puts on disk what the last writer has completed.
func (o *HDF5) Sync() error { return o.disk().Sync() }

// attach opens the file anew, so that a network file system shows each rank what the other ranks have written.
func (o *HDF5) attach() (err error) {
	switch {
	case o.team.Size() == 1:
		return nil
	case o.team.IsLeader():
		return o.file.Reopen()
	}
	o.detach()
	path := o.partial
	if o.inPlace {
		path = o.name
	}
	o.file, err = wholefile.Attach(path, o.name)
	return err
}

func (o *HDF5) detach() {
	if o.file != nil && !o.team.IsLeader() {
		o.file.Close()
		o.file = nil
	}
}

// CanCheckpoint implements [Output]. An append in place has to leave the old content or the new, and nothing between.
func (o *HDF5) CanCheckpoint() bool { return !o.inPlace }

// Continue implements [Output].
func (o *HDF5) Continue(ctx context.Context) (events.StoreWriter, error) {
	if err := o.attach(); err != nil {
		return nil, err
	}
	size, err := o.file.Size()
	if err != nil {
		return nil, err
	}
	if o.team.Size() == 1 {
		return layout.Reopen(o.storage(), size, o.options)
	}
	return collective.Reopen(ctx, o.team.Comm, o.storage(), size, o.collectiveOptions())
}

func (o *HDF5) collectiveOptions() collective.Options {
	return collective.Options{File: o.options, SpoolDir: wholefile.ScratchDir(o.name)}
}

// disk returns the file as it is.
func (o *HDF5) disk() hdf5io.Storage {
	if o.Intercept != nil {
		return o.Intercept(o.file)
	}
	return o.file
}

// storage returns the file as it is to be after Commit.
func (o *HDF5) storage() hdf5io.Storage {
	if o.inPlace {
		return heldSuperblock{o.disk(), &o.superblock}
	}
	return o.disk()
}

// Written implements [Output].
func (o *HDF5) Written(ctx context.Context) (_ Content, err error) {
	o.superblock, err = ranks.FromLeader(ctx, o.team, func() ([]byte, error) { return o.superblock, nil })
	if err != nil {
		return Content{}, err
	}
	if err := o.attach(); err != nil {
		return Content{}, err
	}
	size, err := o.file.Size()
	return Content{Reader: o.storage(), Size: size}, err
}

// Commit implements [Output].
func (o *HDF5) Commit(ctx context.Context) error {
	o.detach() // Windows cannot rename a file that is open
	committed := false
	err := o.team.Lead(ctx, func() error {
		err := o.commit(ctx)
		committed = err == nil
		return err
	})
	if committed {
		return nil // even if the other ranks could not be told
	}
	return err
}

func (o *HDF5) commit(ctx context.Context) error {
	if err := o.disk().Sync(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !o.inPlace {
		return o.claim.Commit()
	}
	old := make([]byte, len(o.superblock))
	if _, err := o.file.ReadAt(old, 0); err != nil {
		return wholefile.About(o.name, err)
	}
	o.mayHaveCommitted = true
	_, err := o.disk().WriteAt(o.superblock, 0)
	if err == nil {
		err = o.disk().Sync()
	}
	if err != nil {
		_, _ = o.file.WriteAt(old, 0) // a job that fails should not have appended
	}
	return err
}

// abandon ends an attempt, and gives back the space of an append in place that was not committed.
func (o *HDF5) abandon() {
	o.detach()
	if o.file != nil && o.inPlace && !o.mayHaveCommitted {
		_ = o.file.Temporary.Truncate(o.oldSize) // what lies past the end does no harm
	}
	o.attempt = attempt{}
}

// Release implements [Output].
func (o *HDF5) Release(keepCheckpoint bool) {
	o.abandon()
	if o.claim != nil {
		o.claim.Release(keepCheckpoint)
	}
}

// heldSuperblock keeps in memory the one write that gives a continued file its new content.
type heldSuperblock struct {
	hdf5io.Storage
	held *[]byte
}

func (h heldSuperblock) WriteAt(data []byte, at int64) (int, error) {
	if at > 0 {
		return h.Storage.WriteAt(data, at)
	}
	*h.held = append([]byte(nil), data...)
	return len(data), nil
}

func (h heldSuperblock) ReadAt(data []byte, at int64) (int, error) {
	n, err := h.Storage.ReadAt(data, at)
	if at < int64(len(*h.held)) {
		copy(data, (*h.held)[at:])
	}
	return n, err
}
