package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/merge"
)

// job is one rank's state while it reads the inputs of a dataset, to convert or to verify them.
type job struct {
	Resources
	team    team
	skipBad bool
	// needsForms says that the products are to be written as their classes.
	needsForms bool
	// lifetime ends the job's connections to remote files.
	lifetime context.Context

	mu sync.Mutex // guards open
	// open is the input that was used last. A job keeps only one, so that it can have any number.
	open *openSource
	// stamps has the state in which this rank first found each local input, by path.
	stamps sync.Map
}

type openSource struct {
	source *source
	in     *input
	// views has what each of its trees gives, by key.
	views map[int]events.Source
	// objects is made by chosenObjects.
	objects map[string]object
}

func newRun(locations []string, o Options) *run {
	r := &run{Selection: o.Selection, Shaping: o.Shaping, Missing: o.Missing}
	if o.Missing == MissingFill {
		r.MissingFill = o.Fill
	}
	r.addSources(locations)
	if len(locations) > 1 {
		r.Scrutiny = checkFirstEntries // or a guess about one file's types might clash with a guess about another's
	}
	return r
}

// keep makes an input the open one. With nil, it only closes the last.
func (j *job) keep(opened *openSource) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.open != nil {
		j.open.in.Close()
	}
	j.open = opened
}

// openInput opens a source, which must be as this rank has found it before.
func (j *job) openInput(s *source) (*input, error) {
	in, err := openROOT(j.lifetime, s.location, s.run.Selection.Recover)
	if err != nil {
		return nil, err
	}
	if in.remote != nil {
		return in, nil
	}
	if first, _ := j.stamps.LoadOrStore(s.location, in.stamp); first != in.stamp {
		in.Close()
		return nil, errInputChanged(in.name)
	}
	return in, nil
}

// openSource makes a source that has been surveyed the open one.
func (j *job) openSource(s *source) (*openSource, error) {
	if j.open != nil && j.open.source == s {
		return j.open, nil
	}
	if err := j.checkOpen(); err != nil {
		return nil, err
	}
	j.keep(nil)
	in, err := j.openInput(s)
	if err != nil {
		return nil, accessError{err} // the survey could open it
	}
	// Another host has its own stamp for a copy of the file, and another server for a replica.
	if in.stamp == "" || in.stamp != s.Stamp {
		if id, err := in.identity(); err != nil || id != s.identity {
			in.Close()
			return nil, cmp.Or(err, errInputChanged(in.name))
		}
	}
	j.keep(&openSource{source: s, in: in, views: map[int]events.Source{}})
	return j.open, nil
}

func (j *job) checkOpen() error {
	if j.open == nil {
		return nil
	}
	return j.open.in.checkStable()
}

// checkInputs fails if an input has changed since this rank first opened it.
func (j *job) checkInputs() error {
	for location, stamp := range j.stamps.Range {
		if err := checkStamp(location.(string), stamp.(string)); err != nil {
			return err
		}
	}
	return j.checkOpen()
}

// openPart returns what a part gives, with the types that its survey found.
func (j *job) openPart(ctx context.Context, p *part) (*input, events.Source, error) {
	opened, err := j.openSource(p.source)
	if err != nil {
		return nil, nil, err
	}
	in := opened.in
	if view, ok := opened.views[p.Key]; ok {
		return in, view, nil
	}
	changed := errInputChanged(in.name)
	if p.Key >= len(in.keys) || in.keys[p.Key].openTree == nil {
		return nil, nil, changed
	}
	whole, err := in.keys[p.Key].openTree()
	if err != nil {
		return nil, nil, err
	}
	if s := whole.Schema(); s.Entries != p.AllEntries || len(s.Products) != p.AllProducts {
		return nil, nil, changed
	}
	if _, err := settle(ctx, in, whole, &p.origin, j.Resources); err != nil {
		return nil, nil, err
	}
	view, err := p.run.Shaping.view(in, whole, &p.origin, nil)
	if err == nil {
		j.open.views[p.Key] = view
	}
	return in, view, err
}

// read hands a step to a function, as a source with the products of the merged tree.
// An error that is the input's fault comes back as an inputError.
func (j *job) read(ctx context.Context, t *mergedTree, s step, use func(events.Source) error) error {
	p := s.part
	var chosen events.Source
	if p.source == nil {
		chosen = events.Select(p.stored, allProducts(p.stored), s.Range)
	} else {
		in, view, err := j.openPart(ctx, p)
		if err != nil {
			return inputError{p.source, err}
		}
		chosen = events.Select(view, allProducts(view), s.Range)
		in.prefetch(chosen)
		chosen = blamed{chosen, p.source}
	}
	adapted, err := t.adapt(chosen, p)
	if err == nil {
		err = use(adapted)
	}
	if misfit, ok := errors.AsType[*merge.MisfitError](err); ok && p.source != nil {
		misfit.Entry = p.entryOf(s.Start + misfit.Entry)
		return fmt.Errorf("%s: %s/%w", p.source.Name, t.path(), misfit)
	}
	return err
}

func allProducts(source events.Source) []int {
	products := make([]int, len(source.Schema().Products))
	for i := range products {
		products[i] = i
	}
	return products
}

// inputError is a failure to read one input.
type inputError struct {
	source *source
	error
}

func (e inputError) Unwrap() error { return e.error }

// blamed marks the errors of a source, to tell them from those of the sink.
type blamed struct {
	events.Source
	source *source
}

func (b blamed) NewReader(products []int) events.Reader {
	return blamedReader{b.Source.NewReader(products), b.source}
}

type blamedReader struct {
	events.Reader
	source *source
}

func (r blamedReader) Read(b *events.Batch) error {
	if err := r.Reader.Read(b); err != nil {
		return inputError{r.source, err}
	}
	return nil
}

// setback is a reason for all ranks to start over: an input is bad, or its types were too narrow.
type setback struct {
	// Source counts the inputs of the run.
	Source int
	Stale  bool
	Reason string
}

func (s *setback) Error() string { return s.Reason }

// setbackFor returns the setback that an error from one of a run's inputs means, or else nil and the error.
func (j *job) setbackFor(ctx context.Context, r *run, err error) (*setback, error) {
	if back, ok := errors.AsType[*setback](err); ok {
		return back, nil
	}
	if _, isAccess := errors.AsType[accessError](err); isAccess || err == nil || ctx.Err() != nil {
		return nil, err
	}
	if unstable := j.checkOpen(); unstable != nil {
		return nil, unstable // which explains whatever else went wrong
	}
	failed, ok := errors.AsType[inputError](err)
	if stale := errors.Is(err, events.ErrStaleSchema); ok && (stale || j.skipBad) {
		return &setback{Source: slices.Index(r.Sources, failed.source), Stale: stale, Reason: err.Error()}, nil
	}
	return nil, err
}

// persevere repeats an attempt until it has no setback.
func (j *job) persevere(r *run, attempt func() error) error {
	defer j.keep(nil)
	for lost := 0; ; j.keep(nil) {
		err := attempt()
		s, ok := errors.AsType[*setback](err)
		switch {
		case !ok, s.Stale && r.Scrutiny == checkAllEntries:
			return err
		case s.Stale:
			r.Scrutiny++
		default:
			r.Sources[s.Source].leaveOut(s.Reason)
			// Reading everything first finds all the other bad files at the cost of one more attempt.
			lost++
			if lost > 1 {
				r.Scrutiny = checkAllEntries
			}
		}
	}
}

// meter adds up the progress of one pass over a dataset. Each rank takes its own for that of all.
type meter struct {
	*job
	total int64
	done  atomic.Int64
}

func (j *job) newMeter(d *dataset) *meter {
	m := &meter{job: j}
	for _, t := range d.trees {
		for _, s := range t.steps() {
			m.total += s.stored
		}
	}
	return m
}

// during returns the options for the pass over one step.
func (m *meter) during(s step) batch.Options {
	options := m.pipeline()
	options.Share = s.share
	if m.Progress != nil {
		size := float64(s.stored) * float64(m.team.size())
		options.Progress = func(share float64) { m.Progress(min(m.total, m.done.Add(int64(share*size))), m.total) }
	}
	return options
}
