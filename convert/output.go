package convert

import (
	"bytes"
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
	"example.org/root2h5/internal/wholefile"
	"example.org/root2h5/layout"
)

// DefaultOutput returns the name for an input's conversion: its own, ending in .h5 or .npy, in the current directory.
func DefaultOutput(input string, store Store) string {
	if remote.IsURL(input) {
		input = path.Base(remote.Redact(input))
	}
	return strings.TrimSuffix(filepath.Base(input), ".root") + stores[store].extension
}

// partialName is what an HDF5 output is called until it is finished.
func partialName(output string) string { return output + ".root2h5-partial" }

const forceFlag = "--force"

// destination is an output that is being written. All ranks call each method, but for commit.
type destination interface {
	// start throws away whatever has been written, and returns a store whose Close does not give it its name.
	start(ctx context.Context) (events.StoreWriter, error)
	// reopen continues what the last store has completed, if canCheckpoint.
	reopen(ctx context.Context) (events.StoreWriter, error)
	canCheckpoint() bool
	// written returns what the last store has completed.
	written() (*storage, error)
	commit() error
	// release lets go of the output. Unless it was committed or is to be kept, that undoes the writing.
	release(keep bool)
}

// chooseDestination opens the output for an attempt, in place of that of any attempt before it.
func (c *converter) chooseDestination(ctx context.Context, inPlace bool) error {
	if c.out != nil {
		c.out.release(false)
	}
	if c.Store == NPY {
		c.out = &npyOutput{name: c.output, force: c.Force}
		return nil
	}
	o := &hdf5Output{converter: c, path: partialName(c.output), inPlace: inPlace}
	if inPlace {
		o.path = c.output
	}
	c.out = o
	return c.job.team.lead(ctx, o.claim)
}

// hdf5Output is a file with the name partialName or, for an append in place, the output itself.
type hdf5Output struct {
	*converter
	path    string
	inPlace bool
	file    *wholefile.File
	// superblock is as it was before an append.
	superblock []byte
}

// claim opens the file on rank 0, and locks it.
func (o *hdf5Output) claim() (err error) {
	var file *wholefile.File
	if o.inPlace {
		if file, err = wholefile.Attach(o.path, o.output); err == nil {
			err = file.Lock()
		}
	} else {
		file, err = wholefile.CreateAt(o.path, o.output, o.Force || o.existing != nil, forceFlag)
	}
	if err != nil {
		return err
	}
	if o.file = file; o.existing == nil {
		return nil
	}
	if now, err := os.Stat(o.output); err != nil || now.Size() != o.existing.size {
		return errors.New(o.output + " was changed by another program in the meantime")
	}
	o.superblock = o.readSuperblock()
	return nil
}

// attach opens the file anew on the other ranks, so that a network file system shows them what rank 0 has done.
func (o *hdf5Output) attach() (err error) {
	if o.job.team.leads() {
		return nil
	}
	if o.file != nil {
		o.file.Close()
	}
	o.file, err = wholefile.Attach(o.path, o.output)
	return err
}

func (o *hdf5Output) start(ctx context.Context) (events.StoreWriter, error) {
	err := o.job.team.lead(ctx, func() error { return o.file.Temporary.Truncate(0) })
	if err == nil {
		err = o.attach()
	}
	if err != nil {
		return nil, err
	}
	if o.job.team.size() == 1 {
		return layout.NewWriter(o.storage(), o.fileOptions()), nil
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
		return layout.Reopen(o.storage(), size, o.fileOptions())
	}
	return collective.Reopen(ctx, o.job.team.comm, o.storage(), size, o.collective())
}

// collective keeps the spool beside the output unless $TMPDIR says where, for a node's /tmp is often its memory.
func (o *hdf5Output) collective() collective.Options {
	return collective.Options{File: o.fileOptions(), SpoolDir: cmp.Or(os.Getenv("TMPDIR"), filepath.Dir(o.output))}
}

func (o *hdf5Output) storage() hdf5io.Storage {
	if o.intercept != nil {
		return o.intercept(o.file)
	}
	return o.file
}

// An append in place has to leave the old content or the new, and nothing between.
func (o *hdf5Output) canCheckpoint() bool { return !o.inPlace }

func (o *hdf5Output) written() (*storage, error) {
	if err := o.attach(); err != nil {
		return nil, err
	}
	size, err := o.file.Size()
	return &storage{ReaderAt: o.file, name: o.output, size: size}, err
}

func (o *hdf5Output) commit() error {
	if o.inPlace {
		return nil
	}
	if err := o.storage().Sync(); err != nil {
		return err
	}
	return o.file.Commit()
}

func (o *hdf5Output) release(keep bool) {
	switch {
	case o.file == nil:
	case o.inPlace && o.job.team.leads():
		o.dropFailedAppend()
		o.file.Close()
	case keep || !o.job.team.leads():
		o.file.Close()
	default:
		o.file.Discard()
	}
}

// dropFailedAppend gives back the space of an append that never reached the superblock.
func (o *hdf5Output) dropFailedAppend() {
	if o.superblock != nil && bytes.Equal(o.superblock, o.readSuperblock()) {
		_ = o.file.Temporary.Truncate(o.existing.size) // what lies past the end does no harm
	}
}

func (o *hdf5Output) readSuperblock() []byte {
	superblock := make([]byte, 48)
	if _, err := o.file.ReadAt(superblock, 0); err != nil {
		return nil
	}
	return superblock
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

func (o *npyOutput) written() (*storage, error) {
	s := &storage{name: o.name, directory: o.temporary}
	measured, err := s.openConversion(false)
	if err != nil {
		return nil, err
	}
	return s, measured.Close()
}

func (o *npyOutput) commit() error { return o.explain(o.Writer.Close()) }

func (o *npyOutput) release(bool) {
	if o.Writer != nil {
		o.Discard()
	}
}
