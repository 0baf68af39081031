package dataset

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/schema"
)

// Options say what a job needs of its inputs.
type Options struct {
	job.Resources
	Team ranks.Team
	// SkipBadFiles leaves out an input that is at fault, and records why.
	SkipBadFiles bool
	// NeedsForms asks for the form of each product, by which it can be written as its class.
	NeedsForms bool
	// NeedsIdentity asks for the identity even of a single input, for an output's record.
	NeedsIdentity bool
	// OnlyEvents leaves out the objects, and the trees that are not event trees.
	OnlyEvents bool
	// OmitsSideTrees leaves out older cycles and attribute sets, which a ROOT file that we write cannot hold.
	OmitsSideTrees bool
	// ScratchDir is for the masks and keys that outgrow the memory. If it is empty, it is that of [os.TempDir].
	ScratchDir string
	// Prune, if not nil, says which members of a tree's products will be read.
	Prune func(*schema.Tree) events.Parts

	// readsFew says that most products will not be read.
	readsFew bool
	// scrutinized has, by name, the products that get more scrutiny than their run.
	scrutinized map[string]record.Scrutiny
}

// Loader opens the inputs of one rank's job. It keeps open only those that are being read, and the last one that was,
// so a job can have any number. It is safe for concurrent use.
type Loader struct {
	Options
	// lifetime ends the connections to remote files.
	lifetime context.Context
	// stamps has the state in which this rank first found each local input, by path.
	stamps sync.Map
	// spill bounds the masks of all inputs.
	spill *recipe.Spill

	mu   sync.Mutex // guards open, and the users of each
	open map[*record.Source]*openFile
}

// openFile is an input that has been surveyed and is open.
type openFile struct {
	*input.File
	users int
	// firstSteps has, for each *Tree that starts with this input and has been asked for its streams, the rows of that step.
	firstSteps sync.Map

	mu sync.Mutex // guards the fields below
	// views has what each of its trees gives, by key.
	views map[int]events.Source
	// objects has its chosen objects by path, once they have been needed.
	objects map[string]*input.Object
	// hasAttached says that objects includes those that are attached to trees.
	hasAttached bool
}

// NewLoader returns a loader, which must be closed. The context governs its remote files.
func NewLoader(ctx context.Context, options Options) *Loader {
	return &Loader{Options: options, lifetime: ctx, open: map[*record.Source]*openFile{}, spill: recipe.NewSpill(options.Eighths(1), options.ScratchDir)}
}

// alone returns a loader for some side work that this rank does by itself.
func (l *Loader) alone() *Loader {
	resources := l.Resources
	resources.Progress = nil
	return NewLoader(l.lifetime, Options{Resources: resources})
}

// Close closes all inputs. The loader can still be used, and opens them again.
func (l *Loader) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range l.open {
		f.Close()
	}
	clear(l.open)
}

// openInput opens a source, which must be as this rank has found it before.
func (l *Loader) openInput(s *record.Source) (*input.File, error) {
	options := inputOptions(s.Run)
	options.Resources = l.Resources
	f, err := input.Open(l.lifetime, s.Location, options)
	if err != nil || f.IsRemote() {
		return f, err
	}
	if first, _ := l.stamps.LoadOrStore(s.Location, f.Stamp); first != f.Stamp {
		f.Close()
		return nil, input.ErrChanged(f.Name)
	}
	return f, nil
}

func inputOptions(run *record.Run) input.Options {
	return input.Options{
		Recover: run.Selection.Recover, FirstRevision: run.FirstRevision, Lenders: run.Lenders, Triggers: run.Selection.Triggers,
		Names: run.Shaping.Names(), References: slices.ContainsFunc(run.Shaping.Texts(), expr.FollowsReferences),
	}
}

// keep takes over a file that a survey has open.
func (l *Loader) keep(s *record.Source, f *openFile) error {
	err := l.closeIdle()
	l.release(l.use(s, f))
	return err
}

// acquire returns a source that has been surveyed. It stays open until release.
func (l *Loader) acquire(s *record.Source) (*openFile, error) {
	if f := l.use(s, nil); f != nil {
		return f, nil
	}
	if err := l.closeIdle(); err != nil {
		return nil, err
	}
	opened, err := l.reopen(s) // without the lock, so that several inputs can be opened at once
	if err != nil {
		return nil, err
	}
	f := l.use(s, &openFile{File: opened, views: map[int]events.Source{}})
	if f.File != opened {
		opened.Close()
	}
	return f, nil
}

// use counts a user of a source's open file. If there is none, that is the offered one, which may be nil.
func (l *Loader) use(s *record.Source, offered *openFile) *openFile {
	l.mu.Lock()
	defer l.mu.Unlock()
	f := cmp.Or(l.open[s], offered)
	if f != nil {
		l.open[s] = f
		f.users++
	}
	return f
}

func (l *Loader) release(f *openFile) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f.users--
}

func (l *Loader) reopen(s *record.Source) (*input.File, error) {
	f, err := l.openInput(s)
	if err != nil {
		return nil, job.Mark(job.ErrUnavailable, err) // the survey could open it
	}
	if f.Stamp != "" && f.Stamp == s.Stamp {
		return f, nil
	}
	// Another host has its own stamp for a copy of the file, and another server for a replica.
	if id, err := f.Identity(); err != nil || id != s.Identity {
		f.Close()
		return nil, cmp.Or(err, input.ErrChanged(f.Name))
	}
	return f, nil
}

// closeIdle closes the files that nobody reads.
func (l *Loader) closeIdle() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for s, f := range l.open {
		if f.users == 0 {
			err = cmp.Or(err, f.CheckStable())
			f.Close()
			delete(l.open, s)
		}
	}
	return err
}

// CheckOpenInputs fails if an input that is open has changed, or could not be read.
func (l *Loader) CheckOpenInputs() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range l.open {
		if err := f.CheckStable(); err != nil {
			return err
		}
	}
	return nil
}

// CheckInputs fails if any input has changed since this rank first opened it. A job calls it before it trusts its result.
func (l *Loader) CheckInputs() error {
	for location, stamp := range l.stamps.Range {
		path, _ := job.SplitArchive(location.(string))
		if err := input.CheckStamp(path, stamp.(string)); err != nil {
			return err
		}
	}
	return cmp.Or(l.CheckOpenInputs(), l.spill.Err())
}
