package root2h5

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/store/output"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/schema"
)

// ErrInUse marks the error for a file that another job is writing, or that libhdf5 has open.
var ErrInUse = wholefile.ErrInUse

// FileWriter is an HDF5 file that is being written, with any number of open trees. It is safe for concurrent use.
//
// Any error ends it, as [FileWriter.Discard] does, and every later call returns that error again.
type FileWriter struct {
	path     string
	settings settings
	team     ranks.Team
	start    startingPoint
	// earlier is what rank 0 found of the file that is appended to or resumed.
	earlier earlierFile

	// The lock of trees guards the fields after it.
	trees  treeSet
	output *output.HDF5
	store  output.AttributeWriter
	// hasCheckpoint says that the partial file has a checkpoint, and so has to outlive a failure.
	hasCheckpoint bool
	// willContinue says that the trees are being closed only for a checkpoint.
	willContinue bool
}

const overwriteOption = "the option Overwrite"

// CreateFile starts an HDF5 file, for trees that [AddTree] adds. The file appears at its path at [FileWriter.Close],
// and not before. Until then it is locked, and any other job that would write it fails with [ErrInUse].
// If the path is taken, the error matches [fs.ErrExist].
//
// It takes the options [Overwrite], [Append], [Resume], [Ranks], [Layout], [Compression], [Lossy] and [Limits].
// [Tree] says which tree holds the events, for [Lossy] and for the packed layout's event IDs.
func CreateFile(path string, options ...Option) (*FileWriter, error) {
	s, err := configure("CreateFile", options, "Overwrite", "Append", "Resume", "Ranks", "Tree", "Layout", "Compression", "Lossy", "Limits")
	if err != nil {
		return nil, err
	}
	return createFile(path, s)
}

func createFile(path string, s settings) (*FileWriter, error) {
	if s.appends && s.overwrite {
		return nil, errors.New("the option Append keeps the file and the option Overwrite replaces it: choose one")
	}
	// Until the partial file has been looked at, it may hold the checkpoint of an earlier run.
	f := &FileWriter{path: path, settings: s, team: ranks.Team{Comm: s.comm}, hasCheckpoint: true}
	f.trees = treeSet{addTree: f.addTree, commit: f.commit, cleanUp: f.cleanUp}
	if err := f.trees.do(f.begin); err != nil {
		return nil, err
	}
	if f.start.Complete {
		if err := f.Close(); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%s: the run that was to be resumed had written all of it, and it is now in place: %w", path, fs.ErrExist)
	}
	return f, nil
}

func (s settings) intent() wholefile.Intent {
	switch {
	case s.appends:
		return wholefile.Extend
	case s.overwrite:
		return wholefile.Replace
	}
	return wholefile.Keep
}

// begin claims the path, and opens the store: anew, at the end of the existing file, or at a checkpoint.
// The calls between ranks need no context, since they end when the job does.
func (f *FileWriter) begin() (err error) {
	ctx := context.Background()
	f.output, err = output.ClaimHDF5(ctx, f.team, f.path, f.settings.intent(), overwriteOption)
	if errors.Is(err, ErrInUse) && f.settings.intent() == wholefile.Keep && !f.settings.resumes {
		return takenError{err}
	}
	if err != nil {
		return err
	}
	f.start, err = ranks.FromLeader(ctx, f.team, f.findStart)
	if err != nil {
		return err
	}
	if f.start.Taken {
		return wholefile.Exists(f.path, overwriteOption)
	}
	f.settings.layout = f.start.Layout
	f.hasCheckpoint = f.start.Resumes
	plan := output.Plan{
		Options: f.settings.file(), Resumes: f.start.Resumes,
		Grows: f.start.Appends && !f.settings.resumes, Copies: f.start.Appends && f.settings.resumes,
	}
	plan.Options.WillContinue = func() bool { return f.willContinue || f.settings.appends }
	if err := f.use(f.output.Begin(ctx, plan)); err != nil {
		return err
	}
	if f.settings.resumes && !f.output.CanCheckpoint() {
		return fmt.Errorf("%s has hard links or another owner, so no copy can take its place; append without the option Resume", f.path)
	}
	return nil
}

// takenError is an error that also matches [fs.ErrExist].
type takenError struct{ error }

func (e takenError) Unwrap() []error { return []error{e.error, fs.ErrExist} }

// use makes a newly opened store the one to write to.
func (f *FileWriter) use(store events.StoreWriter, err error) error {
	if err != nil {
		return wholefile.About(f.path, err)
	}
	f.store = store.(output.AttributeWriter)
	return nil
}

// AddTree starts a tree of events of type T, at a path that may have directories, as in "skim/Events".
// The trees of a file are all open until the file is closed, and can be written in any order.
// If the file is appended to or resumed and has the tree already, the tree is continued.
//
// It takes the options [Attributes] and [ProductAttributes].
func AddTree[T any](f *FileWriter, path string, options ...Option) (*Writer[T], error) {
	own, err := configure("AddTree", options, "Attributes", "ProductAttributes")
	if err != nil {
		return nil, f.trees.end(err)
	}
	s := f.settings
	s.tree = path
	s.attributes = own.attributes
	s.byProduct = own.byProduct
	h, err := f.trees.add(reflect.TypeFor[T](), s)
	if err != nil {
		return nil, err
	}
	return &Writer[T]{handle: h}, nil
}

func (f *FileWriter) addTree(tree *schema.Tree) (events.Sink, error) {
	for _, earlier := range f.earlier.trees {
		if !slices.Equal(earlier.Path, tree.Path) {
			continue
		}
		for i, p := range tree.Products[:min(len(tree.Products), len(earlier.Products))] {
			if was := earlier.Products[i]; was.Name == p.Name {
				if err := columnar.CheckSameUnits(was.Attributes, p.Attributes); err != nil {
					return nil, fmt.Errorf("%s: %s/%s cannot be continued: %w", f.path, strings.Join(tree.Path, "/"), p.Name, err)
				}
			}
		}
	}
	return f.store.AddTree(tree)
}

// SetAttributes gives attributes to the file, at any time before Close. A value is a string or a finite number,
// and replaces any earlier value of its name. Of several ranks, only rank 0's attributes are stored.
func (f *FileWriter) SetAttributes(attributes schema.Attributes) error {
	return f.trees.do(func() error { return f.store.SetAttributes(attributes) })
}

// Close stores the last events of all writers, completes the file and gives it its name.
// If it returns an error, the path has what it had before.
func (f *FileWriter) Close() error { return f.trees.close() }

// Discard ends the file, and leaves the path as it was. A checkpoint stays, for the option [Resume].
// After Close it does nothing, so it can be deferred.
func (f *FileWriter) Discard() { _ = f.trees.end(errDiscarded) }

func (f *FileWriter) commit() error {
	ctx := context.Background()
	if f.hasCheckpoint {
		// A run that is killed before the renaming must not be resumed from a state that the file has left behind.
		if err := f.setProgress(progress{Complete: true}); err != nil {
			return err
		}
	}
	if err := f.store.Close(); err != nil {
		return err
	}
	if f.team.IsLeader() && f.start.Appends {
		if err := f.checkUnchanged(); err != nil {
			return err
		}
	}
	return f.output.Commit(ctx)
}

func (f *FileWriter) cleanUp(failure error) {
	if f.output != nil {
		f.output.Release(failure != nil && f.hasCheckpoint)
	}
	// All ranks know that the path is taken, so they can go on to other work.
	if f.team.Comm != nil && !f.start.Taken {
		f.team.Comm.Abort(failure)
	}
}
