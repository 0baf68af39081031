package dataset

import (
	"context"
	"errors"
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// survey is what one input gives to a run. It is made by one rank and sent to all.
type survey struct {
	// Source has only Bad if the file cannot be read.
	Source    record.Source
	Streamers map[string][]byte
	Trees     []surveyedTree
	Objects   []*input.Object
	Misses    []spelling.NoMatchError
	// Attributes are those of the whole file.
	Attributes schema.Attributes
	// NeedsLenders says that the survey failed for want of class descriptions, and has nothing else.
	NeedsLenders bool
}

type surveyedTree struct {
	Schema  *schema.Tree
	Choice  Choice
	LeftOut input.LeftOut
	// InheritedGaps are the products that a conversion left out of its own inputs.
	InheritedGaps []string
}

// Add adds the inputs of a run, in order. All ranks and threads open them, a few at a time, so that the descriptions
// of hundreds of files are never in memory together.
func (d *Dataset) Add(ctx context.Context, run *record.Run) error {
	m := d.newMerger(run)
	if err := m.borrow(ctx); err != nil {
		return err
	}
	defer m.seen.Close()
	if err := m.prepareRecipe(ctx); err != nil {
		return err
	}
	if err := m.surveyAll(ctx); err != nil {
		return err
	}
	if err := m.finish(); err != nil {
		return err
	}
	return m.keepBookkeeping(ctx)
}

func (m *merger) surveyAll(ctx context.Context) error {
	sources := slices.DeleteFunc(slices.Clone(m.run.Sources), (*record.Source).IsBad)
	wave := 64 // ranks may have different numbers of threads, and have to agree on the waves
	isSerial := m.run.Shaping.Has(recipe.Unique)
	if m.run.Selection.Entries != nil || isSerial {
		wave = 1 // which entries a file gives depends on those before it
	} else if m.Team.Size() == 1 {
		return m.surveyAlone(ctx, sources)
	}
	for some := range slices.Chunk(sources, wave) {
		share := ranks.Share(m.Team, some, func(*record.Source) int64 { return 1 })
		if isSerial && m.Team.IsLeader() { // it alone has the keys
			share = some
		} else if isSerial {
			share = nil
		}
		if err := m.surveyWave(ctx, some, share); err != nil {
			return err
		}
	}
	return nil
}

var errSurveyPaused = errors.New("the survey is paused")

// surveyAlone adds each input while the next ones are surveyed. It pauses only to borrow descriptions, which changes the run.
func (m *merger) surveyAlone(ctx context.Context, sources []*record.Source) error {
	for {
		var lacking survey
		added := 0
		err := m.surveyEach(ctx, sources, func(i int, found *survey) error {
			if m.mayBorrowFromInputs() && found.lacksDescriptions() {
				lacking = *found
				return errSurveyPaused
			}
			added++
			return m.add(ctx, sources[i], found)
		})
		if !errors.Is(err, errSurveyPaused) {
			return err
		}
		if err := m.addAll(ctx, sources[added:], []survey{lacking}); err != nil {
			return err
		}
		sources = sources[added+1:]
	}
}

// surveyWave surveys this rank's share of some inputs, and then adds those of all ranks.
func (m *merger) surveyWave(ctx context.Context, sources, share []*record.Source) error {
	var mine []survey
	err := m.surveyEach(ctx, share, func(_ int, found *survey) error {
		mine = append(mine, *found)
		return nil
	})
	if err != nil {
		return err
	}
	all, err := ranks.Pool(ctx, m.Team, mine)
	if err != nil {
		return err
	}
	return m.addAll(ctx, sources, all)
}

// addAll adds the surveys of the first sources, while no other survey is under way.
func (m *merger) addAll(ctx context.Context, sources []*record.Source, all []survey) error {
	if err := m.borrowFromInputs(ctx, all); err != nil {
		return err
	}
	for i := range all {
		if err := m.add(ctx, sources[i], &all[i]); err != nil {
			return err
		}
	}
	return nil
}

func (l *Loader) filesAtOnce() int { return l.Pipeline().SourcesAtOnce() }

// surveyEach surveys inputs side by side, and passes what it finds to use, in order.
func (m *merger) surveyEach(ctx context.Context, sources []*record.Source, use func(i int, found *survey) error) error {
	atOnce := max(1, min(len(sources), m.filesAtOnce()))
	return parallel.InOrder(atOnce, len(sources), func(i int) (*survey, error) {
		s := &surveyor{merger: m, source: sources[i], resources: m.Divide(atOnce)}
		switch err := s.run(ctx); {
		case err == nil:
			found := s.found // a copy, which does not keep the file's trees in memory
			return &found, nil
		case m.mayLendersMend(err):
			return &survey{NeedsLenders: true}, nil
		case errors.Is(err, job.ErrBadOption) || job.IsAccessError(err) || ctx.Err() != nil:
			return nil, err
		case m.SkipBadFiles:
			return &survey{Source: record.Source{Bad: err.Error()}}, nil
		default:
			return nil, job.Mark(job.ErrBadInput, err)
		}
	}, use)
}

// surveyor looks at one input. It reads only those fields of the merger that adding an input leaves alone,
// and the offsets if the inputs are taken one by one.
type surveyor struct {
	merger    *merger
	source    *record.Source
	resources job.Resources
	// file and found are those of the present attempt.
	file  *openFile
	found survey
}

func (s *surveyor) run(ctx context.Context) error {
	level := s.source.Run.Scrutiny
	return batch.Retry(func() error { return s.attempt(ctx, level) }, func(stale error) error { return raise(&level, stale) })
}

func (s *surveyor) attempt(ctx context.Context, level record.Scrutiny) error {
	s.merger.seen.Rollback()
	f, err := s.merger.openInput(s.source)
	if err != nil {
		return err
	}
	s.file = &openFile{File: f, views: map[int]events.Source{}}
	s.found = survey{Streamers: map[string][]byte{}}
	err = s.survey(ctx, level)
	isOnlyInput := len(s.source.Run.Sources) == 1
	// A file that stays open is checked when the job ends. To check a remote one now too would cost a round trip.
	if err != nil || !isOnlyInput || !f.IsRemote() {
		err = f.Explain(err)
	}
	if err == nil && isOnlyInput {
		return s.merger.keep(s.source, s.file)
	}
	f.Close()
	return err
}

func (s *surveyor) survey(ctx context.Context, level record.Scrutiny) error {
	run := s.source.Run
	inherited, err := s.inheritRecord()
	if err != nil {
		return err
	}
	chosen, err := run.Selection.Choose(s.file.File, run.FirstRevision)
	if err != nil {
		return err
	}
	if s.merger.OmitsSideTrees {
		chosen.OmitSideTrees()
	}
	plans, misses, err := s.merger.plan(s.source, chosen)
	if err != nil {
		return err
	}
	s.found.Misses = misses
	s.found.Attributes = attributesOf(s.file.File)
	s.found.Source.Skipped = chosen.Skipped
	s.source.Store = s.found.Source.Store // errors from reading need it before the merger has the survey
	if err := s.describeSource(); err != nil {
		return err
	}
	s.limitEntries(chosen.Trees)
	if err := s.takeObjects(ctx, chosen.Objects); err != nil {
		return err
	}
	if err := s.takeTrees(ctx, chosen.Trees, plans, level); err != nil {
		return err
	}
	s.inheritTrees(inherited)
	return nil
}

func (s *surveyor) describeSource() error {
	described := &s.found.Source
	described.Stamp = s.file.Stamp
	described.Size = s.file.Size
	if !s.merger.NeedsIdentity && len(s.source.Run.Sources) == 1 {
		return nil // the file stays open, and is compared with no other
	}
	id, err := s.file.Identity()
	if err != nil {
		return err
	}
	described.Identity = id
	provenance, err := s.file.Provenance()
	if err != nil {
		return err
	}
	described.ROOTVersion = provenance.Version
	described.Recovered = provenance.Recovered
	if provenance.Streamers != nil {
		described.Streamers = input.StreamersName(provenance.Streamers)
		described.StreamersKeyLen = provenance.KeyLength
		s.found.Streamers[described.Streamers] = provenance.Streamers
	}
	return nil
}

// limitEntries gives the trees their part of the range of entries, which counts through all the inputs.
// The bookkeeping of an input belongs to its events, so none of it is taken if none of them are.
func (s *surveyor) limitEntries(trees []*input.Tree) {
	run := s.source.Run
	wanted := run.Selection.Entries
	if wanted == nil {
		return
	}
	hasEvents := false
	isRead := len(run.Sources) == 1
	for _, t := range trees {
		if !t.FollowsEvents {
			continue
		}
		whole := t.Whole.Schema()
		before := s.merger.offsets[input.PathKey(whole.Path)]
		t.Entries = events.Range{Start: max(0, wanted.Start-before), End: max(0, wanted.End-before)}
		hasEvents = true
		// An input without events goes with the event after it, so that adjacent ranges take it once.
		isRead = isRead || t.Entries.Len() > 0 && t.Entries.Start < max(1, whole.Entries)
	}
	if !hasEvents || isRead {
		return
	}
	s.found.Source.Unread = true
	for _, t := range trees {
		t.Entries = events.Range{}
	}
}

// smallObjects is the most bytes of objects that the survey of one file reads. Nearly every file has a few, and
// this saves opening it again for them.
const smallObjects = 256 << 10

// takeObjects lists the objects of the input, and reads them if they are small.
func (s *surveyor) takeObjects(ctx context.Context, objects []*input.Object) error {
	if s.found.Source.Unread || s.merger.OnlyEvents {
		return nil
	}
	var bytes int64
	for _, o := range objects {
		bytes += o.Bytes
	}
	if bytes > smallObjects {
		s.found.Objects = objects
		return nil
	}
	skipped, err := s.file.ReadObjects(ctx, objects, s.resources.ThreadCount())
	s.found.Source.Skipped = append(s.found.Source.Skipped, skipped...)
	s.found.Objects = slices.DeleteFunc(objects, func(o *input.Object) bool { return o.Value == nil })
	return err
}

// takeTrees settles the types of the planned trees, and measures them.
func (s *surveyor) takeTrees(ctx context.Context, trees []*input.Tree, plans []*recipe.Plan, level record.Scrutiny) error {
	sizes := job.Map(trees, storedBytes)
	var total int64
	for _, size := range sizes {
		total += size
	}
	s.found.Trees = make([]surveyedTree, len(trees))
	for _, i := range leadersFirst(plans) {
		if s.merger.OnlyEvents && !trees[i].HasEvents {
			continue
		}
		c := newChoice(trees[i])
		c.Plan = plans[i]
		c.Scrutiny = level
		if sizes[i] < total/10 || s.wouldStartOver(trees[i]) { // a small tree must not make a large one start over
			c.Scrutiny = max(level, record.CheckFirstEntries)
		}
		view, err := s.measure(ctx, trees[i].Whole, &c, plans)
		if err != nil {
			return err
		}
		s.file.views[c.Key] = view
		s.found.Trees[i] = surveyedTree{Schema: s.describeProducts(ctx, view, trees[i]), Choice: c, LeftOut: trees[i].LeftOut()}
	}
	s.found.Trees = slices.DeleteFunc(s.found.Trees, func(t surveyedTree) bool { return t.Schema == nil })
	return nil
}

func newChoice(t *input.Tree) Choice {
	whole := t.Whole.Schema()
	c := Choice{
		Key: t.Key, HasEvents: t.HasEvents, FollowsEvents: t.FollowsEvents, IsFriend: t.FollowsEvents && len(t.Group) > 1,
		Products: t.Products, Range: t.Entries, AllProducts: len(whole.Products), AllEntries: whole.Entries,
	}
	if first := t.Group[0]; c.IsFriend && first.Whole.Schema().Entries != whole.Entries {
		c.OutOfStep = first.Path()
	}
	return c
}

// wouldStartOver reports whether a tree has pointers that will be read, whose classes only the data names.
// The first revision did not look ahead for those, and its outputs have only the classes of the rows that were kept.
func (s *surveyor) wouldStartOver(t *input.Tree) bool {
	if s.merger.readsFew || s.source.Run.FirstRevision {
		return false
	}
	products := t.Whole.Schema().Products
	for _, i := range t.Products {
		for _, member := range products[i].Type.All() {
			if member == schema.Pointer {
				return true
			}
		}
	}
	return false
}

func storedBytes(t *input.Tree) (total int64) {
	for segment := range input.Segments(t.Source()) {
		total += segment.Stored
	}
	return total
}

// leadersFirst returns the indices of the plans, with those that follow another after all the rest.
func leadersFirst(plans []*recipe.Plan) []int {
	var leaders, followers []int
	for i, plan := range plans {
		if plan != nil && plan.Follows {
			followers = append(followers, i)
		} else {
			leaders = append(leaders, i)
		}
	}
	return append(leaders, followers...)
}

// measure completes a choice from the data, and returns its view.
func (s *surveyor) measure(ctx context.Context, whole events.Source, c *Choice, plans []*recipe.Plan) (view events.Source, err error) {
	c.Scrutiny, err = settle(ctx, s.file.File, whole, c.needed(), c.Range, c.Scrutiny, s.resources)
	if err != nil {
		return nil, err
	}
	if err := s.merger.scrutinize(ctx, s.file.File, whole, c); err != nil {
		return nil, err
	}
	options := recipe.MeasureOptions{
		Batch: s.resources.Pipeline(), Prefetch: s.file.Prefetch, Seen: s.merger.seen,
		ReadsOnce: s.source.Run.Arranges() && s.merger.Team.Size() == 1,
	}
	err = c.Plan.Measure(ctx, c.forRecipe(whole, s.source), plans, options)
	if unreadable, ok := errors.AsType[inputError](err); ok {
		return nil, unreadable.error
	}
	if err != nil {
		return nil, job.Errorf(job.ErrBadOption, "%s: %w", s.file.Name, err)
	}
	view, err = s.merger.view(whole, c, s.source)
	if err != nil {
		return nil, err
	}
	c.Rows = view.Schema().Entries
	c.Runs = batch.Runs(view)
	return view, nil
}

// settle makes the types of a newly opened tree as certain as a level of scrutiny asks. It returns the level that gives
// the same types with the least work.
func settle(
	ctx context.Context, f *input.File, whole events.Source, products []int, entries events.Range, level record.Scrutiny, r job.Resources,
) (record.Scrutiny, error) {
	settler, canSettle := whole.(events.Settler)
	switch {
	case !canSettle || level == record.TrustDescriptions:
		return level, nil
	case level == record.CheckFirstEntries:
		return level, settler.Settle(ctx, products, entries, r.ThreadCount())
	}
	f.Prefetch(events.Select(whole, products, entries))
	surprised, err := batch.Settle(ctx, whole, products, entries, r.Pipeline())
	if !surprised {
		level = record.CheckFirstEntries
	}
	return level, err
}
