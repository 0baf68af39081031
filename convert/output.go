package convert

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"example.org/root2h5/collective"
	"example.org/root2h5/connector/npy"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/layout"
)

// DefaultOutput returns the name for an input's conversion: its own, ending in .h5 or .npy, in the current directory.
func DefaultOutput(input string, store Store) string {
	if remote.IsURL(input) {
		input = path.Base(remote.Redact(input))
	}
	return strings.TrimSuffix(filepath.Base(input), ".root") + stores[store].extension
}

const forceFlag = "--force"

func (o Options) intent() wholefile.Intent {
	switch {
	case o.Append:
		return wholefile.Extend
	case o.Force:
		return wholefile.Replace
	}
	return wholefile.Keep
}

// partialName is what an HDF5 output is called until it is finished.
func (o Options) partialName(output string) string {
	return wholefile.PartialName(wholefile.Target(output, o.intent()))
}

// destination is an output that is being written. All ranks call each method, but for sync and commit.
type destination interface {
	// start throws away whatever has been written, and returns a store whose Close does not give it its name.
	start(ctx context.Context) (events.StoreWriter, error)
	// reopen continues what the last store has completed, if canCheckpoint.
	reopen(ctx context.Context) (events.StoreWriter, error)
	canCheckpoint() bool
	// written returns what the last store has completed.
	written(ctx context.Context) (*storage, error)
	// sync does the slow part of commit.
	sync() error
	commit() error
	// release lets go of the output. Unless it was committed or has checkpoints, that undoes the writing.
	release()
}

// chooseDestination opens the output for an attempt, in place of that of any attempt before it.
func (c *converter) chooseDestination(ctx context.Context, grows bool) error {
	if c.out != nil {
		c.out.release()
		c.out = nil
	}
	if c.Store == NPY {
		c.out = &npyOutput{name: c.output, force: c.Force}
		return nil
	}
	o := &hdf5Output{converter: c, rewrites: c.existing != nil && !grows}
	inPlace, err := fromLeader(ctx, c.job.team, func() (bool, error) { return o.open(grows) })
	if err != nil {
		return err
	}
	o.inPlace = inPlace
	c.out = o
	return nil
}

// hdf5Output is the partial file or, for an append in place, the output itself.
type hdf5Output struct {
	*converter
	// inPlace says that it is the output itself, and rewrites that the old rows are written anew.
	inPlace, rewrites bool
	file              *wholefile.File
	// superblock is the one that commit is to write, in place. Until then the output has its old content.
	superblock []byte
	committed  bool
}

// open takes the file from rank 0's claim, and reports whether it is the output itself.
func (o *hdf5Output) open(grows bool) (inPlace bool, err error) {
	inPlace = grows
	if o.rewrites {
		canCopy, err := o.claim.PrepareCopy()
		if err != nil {
			return false, err
		}
		inPlace = !canCopy
	}
	if inPlace {
		o.file = o.claim.Existing
		return true, nil
	}
	o.file, err = o.claim.Partial()
	return false, err
}

// attach opens the file anew on the other ranks, so that a network file system shows them what rank 0 has done.
func (o *hdf5Output) attach() (err error) {
	if o.job.team.leads() {
		return nil
	}
	if o.file != nil {
		o.file.Close()
	}
	name := o.partialName(o.output)
	if o.inPlace {
		name = o.output
	}
	o.file, err = wholefile.Attach(name, o.output)
	return err
}

func (o *hdf5Output) start(ctx context.Context) (events.StoreWriter, error) {
	if o.inPlace {
		return o.reopen(ctx)
	}
	err := o.job.team.lead(ctx, func() error { return o.file.Temporary.Truncate(0) })
	if err == nil {
		err = o.attach()
	}
	if err != nil {
		return nil, err
	}
	if o.job.team.size() == 1 {
		return layout.NewWriter(o.storage(), o.options()), nil
	}
	return collective.Create(ctx, o.job.team.comm, o.storage(), o.collective()), nil
}

func (o *hdf5Output) reopen(ctx context.Context) (events.StoreWriter, error) {
	if err := o.attach(); err != nil {
		return nil, err
	}
	size, err := o.file.Size()
	if err != nil {
		return nil, err
	}
	if o.job.team.size() == 1 {
		return layout.Reopen(o.storage(), size, o.options())
	}
	return collective.Reopen(ctx, o.job.team.comm, o.storage(), size, o.collective())
}

func (o *hdf5Output) options() layout.Options {
	options := o.fileOptions()
	options.Checked = true // by openExisting or readCheckpoint under the lock, or written by this job
	if o.rewrites {
		options.Replaces = o.existing.stored.StoreReader.(*layout.File)
		options.StartOver = o.inPlace
	}
	return options
}

// collective keeps the spool beside the output unless $TMPDIR says where, for a node's /tmp is often its memory.
func (o *hdf5Output) collective() collective.Options {
	return collective.Options{File: o.options(), SpoolDir: cmp.Or(os.Getenv("TMPDIR"), filepath.Dir(o.output))}
}

// disk returns the file as it is.
func (o *hdf5Output) disk() hdf5io.Storage {
	if o.intercept != nil {
		return o.intercept(o.file)
	}
	return o.file
}

// storage returns the file as it is to be after commit.
func (o *hdf5Output) storage() hdf5io.Storage {
	if o.inPlace {
		return heldSuperblock{o.disk(), &o.superblock}
	}
	return o.disk()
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

// An append in place has to leave the old content or the new, and nothing between.
func (o *hdf5Output) canCheckpoint() bool { return !o.inPlace }

func (o *hdf5Output) written(ctx context.Context) (_ *storage, err error) {
	o.superblock, err = fromLeader(ctx, o.job.team, func() ([]byte, error) { return o.superblock, nil })
	if err != nil {
		return nil, err
	}
	if err := o.attach(); err != nil {
		return nil, err
	}
	size, err := o.file.Size()
	return &storage{reader: o.storage(), name: o.output, size: size}, err
}

func (o *hdf5Output) sync() error { return o.disk().Sync() }

func (o *hdf5Output) commit() error {
	if !o.inPlace {
		return o.claim.Commit()
	}
	old := make([]byte, len(o.superblock))
	if _, err := o.file.ReadAt(old, 0); err != nil {
		return aboutFile(o.output, err)
	}
	o.committed = true // from here on the disk may hold either superblock, so nothing is cut off
	_, err := o.disk().WriteAt(o.superblock, 0)
	if err == nil {
		err = o.disk().Sync()
	}
	if err != nil {
		_, _ = o.file.WriteAt(old, 0) // a job that fails should not have appended
	}
	return err
}

func (o *hdf5Output) release() {
	switch {
	case o.file == nil:
	case !o.job.team.leads():
		o.file.Close()
	case o.inPlace && !o.committed:
		_ = o.file.Temporary.Truncate(o.existing.size) // what lies past the end does no harm
	}
}

type npyOutput struct {
	*npy.Writer
	name, temporary string
	force           bool
}

func (o *npyOutput) start(context.Context) (_ events.StoreWriter, err error) {
	o.Writer, err = npy.Create(o.name, npy.Options{Replace: o.force})
	return o, o.explain(err)
}

func (o *npyOutput) reopen(context.Context) (events.StoreWriter, error) {
	return nil, errors.ErrUnsupported
}

func (o *npyOutput) canCheckpoint() bool { return false }

func (o *npyOutput) explain(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return wholefile.Exists(o.name, forceFlag)
	}
	return err
}

func (o *npyOutput) Close() (err error) {
	o.temporary, err = o.Finish()
	return err
}

func (o *npyOutput) written(context.Context) (*storage, error) {
	s := &storage{name: o.name, directory: o.temporary}
	measured, err := s.openConversion(false)
	if err != nil {
		return nil, err
	}
	return s, measured.Close()
}

func (o *npyOutput) sync() error { return nil }

func (o *npyOutput) commit() error { return o.explain(o.Writer.Close()) }

func (o *npyOutput) release() {
	if o.Writer != nil {
		o.Discard()
	}
}
