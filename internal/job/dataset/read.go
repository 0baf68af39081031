package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/schema"
)

// Read hands the rows of a step to a function, as a source with the tree's products.
func (t *Tree) Read(ctx context.Context, step Step, use func(events.Source) error) error {
	rows, err := t.open(ctx, step)
	if err != nil {
		return err
	}
	defer rows.close()
	rows.prefetch(events.AllProducts(rows))
	return use(rows)
}

// Link opens a step for [batch.CopyLinks].
func (t *Tree) Link(ctx context.Context, step Step, meter *Meter) (batch.Link, error) {
	rows, err := t.open(ctx, step)
	if err != nil {
		return batch.Link{}, err
	}
	rows.prefetch(events.AllProducts(rows))
	return batch.Link{Source: rows, Share: step.Share, Progress: meter.Pipeline(step).Progress, Close: rows.close}, nil
}

// stepReader names the input and its entry in an error about a value that does not fit the merged type.
type stepReader struct {
	events.Reader
	tree *Tree
	step Step
}

func (r stepReader) Read(b *events.Batch) error {
	step := r.step
	err := r.Reader.Read(b)
	misfit, ok := errors.AsType[*merge.MisfitError](err)
	if !ok || step.Part.Source == nil {
		return err
	}
	misfit.Entry = step.Part.EntryOf(step.Start + misfit.Entry)
	return job.Errorf(job.ErrConflict, "%s: %s/%w", step.Part.Name, r.tree.Path(), misfit)
}

// openStep is the rows of a step, whose input stays open until close.
type openStep struct {
	events.Source
	tree *Tree
	step Step
	// file is nil unless the rows are an input's. free is nil unless they are a sorted block.
	file *openFile
	free func()
}

func (s *openStep) NewReader(products []int) events.Reader {
	return stepReader{s.Source.NewReader(products), s.tree, s.step}
}

func (t *Tree) open(ctx context.Context, step Step) (rows *openStep, err error) {
	p := step.Part
	rows = &openStep{tree: t, step: step}
	view := p.stored
	if p.Source != nil {
		rows.file, view, err = t.loader.openPart(ctx, p)
		if err != nil {
			return nil, inputError{source: p.Source, error: err}
		}
	}
	view = p.withBookkeeping(view)
	if p.block != nil {
		view, rows.free, err = p.block.Load()
		if err != nil {
			return nil, err
		}
	}
	rows.Source, err = t.adapt(events.Select(view, events.AllProducts(view), step.Range), p)
	if err != nil {
		rows.close()
		return nil, err
	}
	return rows, nil
}

func (s *openStep) prefetch(products []int) {
	if s.file != nil && s.file.IsRemote() {
		s.file.Prefetch(events.Select(s.Source, products, events.All))
	}
}

func (s *openStep) close() {
	if s.free != nil {
		s.free()
	}
	if s.file != nil {
		s.tree.loader.release(s.file)
	}
}

// openPart acquires a part's input, and returns what the part gives, with the types that its survey found.
func (l *Loader) openPart(ctx context.Context, p *Part) (*openFile, events.Source, error) {
	f, err := l.acquire(p.Source)
	if err != nil {
		return nil, nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.views[p.Key] == nil {
		view, err := l.makeView(ctx, f.File, p)
		if err != nil {
			l.release(f)
			return nil, nil, err
		}
		const mostViews = 64 // trees are read one after another, and a file may have thousands
		if len(f.views) >= mostViews {
			clear(f.views)
			f.firstSteps.Clear()
		}
		f.views[p.Key] = view
	}
	return f, f.views[p.Key], nil
}

func (l *Loader) makeView(ctx context.Context, f *input.File, p *Part) (events.Source, error) {
	whole, err := reopenTree(f, p)
	if err != nil {
		return nil, err
	}
	if _, err := settle(ctx, f, whole, p.needed(), p.Range, p.Scrutiny, l.Resources); err != nil {
		return nil, err
	}
	if err := l.scrutinize(ctx, f, whole, &p.Choice); err != nil {
		return nil, err
	}
	return l.view(whole, &p.Choice, p.Source)
}

func reopenTree(f *input.File, p *Part) (events.Source, error) {
	if p.Key >= len(f.Keys) || f.Keys[p.Key].OpenTree == nil {
		return nil, input.ErrChanged(f.Name)
	}
	whole, err := f.Keys[p.Key].OpenTree()
	if err != nil {
		return nil, err
	}
	if s := whole.Schema(); s.Entries != p.AllEntries || len(s.Products) != p.AllProducts {
		return nil, input.ErrChanged(f.Name)
	}
	return whole, nil
}

// view returns the rows that a settled tree gives.
func (l *Loader) view(whole events.Source, c *Choice, source *record.Source) (events.Source, error) {
	if l.Prune != nil {
		whole = events.Prune(whole, l.Prune(whole.Schema()))
	}
	view, err := c.Plan.View(c.forRecipe(whole, source))
	if err != nil {
		return nil, job.Errorf(job.ErrBadOption, "%s: %w", source.Name, err)
	}
	return view, nil
}

func (c *Choice) forRecipe(whole events.Source, source *record.Source) recipe.Tree {
	return recipe.Tree{
		Shaping: source.Run.Shaping, Sample: source.Sample, Totals: source.Totals(), Resolve: input.Resolver(whole),
		Explain: func(err error) error { return job.Errorf(job.ErrBadOption, "%s: %w", source.Name, err) },
		Path:    input.JoinPath(whole.Schema().Path), Whole: attributed{whole, source, c.Scrutiny},
		Products: c.Products, Entries: c.Range, HasEvents: c.HasEvents,
	}
}

// Stored returns the existing output's tree if the part is that, and otherwise nil.
func (p *Part) Stored() events.Source { return p.stored }

// Original returns a step's rows as its input gives them, before they are merged. If the selection leaves out products,
// it also returns the same rows of those that choose picks from all. It must be called while the step is being read.
func (t *Tree) Original(ctx context.Context, step Step, choose func(*schema.Tree) []int) ([]events.Source, error) {
	p := step.Part
	f, view, err := t.loader.openPart(ctx, p)
	if err != nil {
		return nil, inputError{source: p.Source, error: err}
	}
	defer t.loader.release(f)
	sources := []events.Source{events.Select(view, events.AllProducts(view), step.Range)}
	if len(p.Products) == p.AllProducts {
		return sources, nil
	}
	// The tree is opened again, since settling more products would change the one that is being read.
	whole, err := reopenTree(f.File, p)
	if err != nil {
		return nil, inputError{source: p.Source, error: err}
	}
	// A product that is out of step with its tree has no value for some rows.
	products := slices.DeleteFunc(choose(whole.Schema()), func(i int) bool { return whole.Schema().Products[i].Entries < p.AllEntries })
	scrutiny := max(p.Source.Run.Scrutiny, record.CheckFirstEntries)
	if _, err := settle(ctx, f.File, whole, products, p.Range, scrutiny, t.loader.Resources); err != nil {
		return nil, inputError{source: p.Source, error: err}
	}
	others, err := p.Plan.Rows(p.forRecipe(whole, p.Source), products)
	if err != nil {
		return nil, err
	}
	others = events.Select(others, events.AllProducts(others), step.Range)
	f.Prefetch(others)
	return append(sources, others), nil
}

// EachLink implements [events.Chain].
func (t *Tree) EachLink(ctx context.Context, use func(first int64, link events.Source) error) error {
	for _, step := range t.WholeParts() {
		if err := t.Read(ctx, step, func(link events.Source) error { return use(step.FirstRow(), link) }); err != nil {
			return err
		}
	}
	return nil
}

// DescribeEachLink is EachLink for a caller that reads no values, and so needs nothing fetched.
func (t *Tree) DescribeEachLink(ctx context.Context, look func(link events.Source)) error {
	for _, step := range t.WholeParts() {
		link, err := t.open(ctx, step)
		if err != nil {
			return err
		}
		look(link)
		link.close()
	}
	return nil
}

// Streams implements [events.Source]. It is exact for the first input, and takes the others to be like that.
func (t *Tree) Streams(product int) []events.Stream {
	steps := t.WholeParts()
	if len(steps) == 0 {
		return nil
	}
	streams := t.streamsOf(steps[0], product)
	if len(steps) == 1 {
		return streams
	}
	for i, stream := range streams {
		var bytes int64
		for _, segment := range stream {
			bytes += segment.Bytes
		}
		perRow := float64(bytes) / float64(steps[0].Part.Rows)
		streams[i] = slices.Clone(stream)
		for _, later := range steps[1:] {
			streams[i] = append(streams[i], events.Segment{End: later.Part.OutputRows().End, Bytes: int64(perRow * float64(later.Part.Rows))})
		}
	}
	return streams
}

// streamsOf returns a product's streams in the tree's first step, or nil after an error, which a reader meets too and reports.
// Callers ask for each product in turn, and to open a step takes time for every product, so the input keeps the step.
func (t *Tree) streamsOf(first Step, product int) []events.Stream {
	if first.Part.Source != nil {
		f, err := t.loader.acquire(first.Part.Source)
		if err != nil {
			return nil
		}
		defer t.loader.release(f)
		if rows, ok := f.firstSteps.Load(t); ok {
			return slices.Clone(rows.(events.Source).Streams(product))
		}
	}
	rows, err := t.open(t.loader.lifetime, first)
	if err != nil {
		return nil
	}
	defer rows.close()
	if rows.file != nil {
		rows.file.firstSteps.Store(t, rows.Source)
	}
	return slices.Clone(rows.Streams(product))
}

// NewReader implements [events.Source].
func (t *Tree) NewReader(products []int) events.Reader {
	return &treeReader{tree: t, steps: t.WholeParts(), products: products}
}

// treeReader reads any rows of a tree, and keeps open the input that it is in.
type treeReader struct {
	tree     *Tree
	steps    []Step
	products []int
	// at is the index of the step that is open, if rows is not nil.
	at     int
	rows   *openStep
	reader events.Reader
	// piece holds the rows of one input, in a batch that has those of several.
	piece *events.Batch
}

func (r *treeReader) Read(b *events.Batch) error {
	for start := b.Start; start < b.End; {
		step, err := r.seek(start)
		if err != nil {
			return err
		}
		end := b.End
		if r.at < len(r.steps)-1 {
			end = min(end, step.Part.OutputRows().End)
		}
		own := events.Range{Start: start - step.FirstRow(), End: end - step.FirstRow()}
		if err := r.readInto(b, own); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// readInto appends some rows of the open step to a batch.
func (r *treeReader) readInto(b *events.Batch, rows events.Range) error {
	if rows.Len() == b.Len() {
		return r.reader.Read(&events.Batch{Range: rows, Products: b.Products, Columns: b.Columns})
	}
	if r.piece == nil {
		r.piece = events.NewBatch(r.tree.Schema(), r.products)
	}
	r.piece.Reset(rows)
	if err := r.reader.Read(r.piece); err != nil {
		return err
	}
	for i := range b.Columns {
		b.Columns[i].AppendRows(&r.piece.Columns[i], 0, int(rows.Len()))
	}
	return nil
}

// seek opens the step that has a row.
func (r *treeReader) seek(row int64) (step Step, err error) {
	at := sort.Search(len(r.steps), func(i int) bool { return r.steps[i].FirstRow() > row }) - 1
	if at < 0 {
		return step, fmt.Errorf("%s has no row %d", r.tree.Path(), row)
	}
	if r.rows != nil && r.at == at {
		return r.steps[at], nil
	}
	r.leave()
	r.rows, err = r.tree.open(r.tree.loader.lifetime, r.steps[at])
	if err != nil {
		return step, err
	}
	r.at = at
	r.rows.prefetch(r.products)
	r.reader = r.rows.NewReader(r.products)
	return r.steps[at], nil
}

func (r *treeReader) leave() {
	if r.rows != nil {
		r.reader.Close()
		r.rows.close()
		r.rows = nil
	}
}

func (r *treeReader) Close() {
	r.leave()
	if r.piece != nil {
		r.piece.Release()
	}
}
