package convert

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/schema"
)

// survey is what one input gives to a run. It is made by one rank and sent to all.
type survey struct {
	// Bad says why the file cannot be read, if it cannot.
	Bad       string
	Identity  identity
	Source    source
	Streamers []byte
	Trees     []surveyedTree
	Objects   []*object
	Misses    []miss
}

type surveyedTree struct {
	Schema  *schema.Tree
	Origin  origin
	LeftOut leftOut
}

// origin says how to open what one tree gives, again and with the same types.
type origin struct {
	Key       int
	HasEvents bool
	// FollowsEvents says that --entries applies to the tree, and IsFriend that its rows go with those of another.
	FollowsEvents, IsFriend bool
	// OutOfStep is the path of a tree in its group that has another number of entries.
	OutOfStep string
	// Products and Read are the chosen part of a tree of AllProducts and AllEntries. Needed adds what a cut reads.
	Products, Needed []int
	Read             events.Range
	AllProducts      int
	AllEntries       int64
	// Scrutiny is what this tree needed, which may be more or less than its run's.
	Scrutiny scrutiny
	Shaped   *shaped
	// Rows counts the entries that are left in the end, and Runs divides them.
	Rows int64
	Runs events.Stream
}

// scrutiny is how much of the data is read before types are taken as certain. A job that finds a type
// too narrow starts over with the next.
type scrutiny int

const (
	trustDescriptions scrutiny = iota
	checkFirstEntries
	checkAllEntries
)

// surveyRun adds the inputs of a run to a dataset, in order. They are opened in waves, by all ranks and threads,
// so that the descriptions of hundreds of files are never in memory together.
func (j *job) surveyRun(ctx context.Context, d *dataset, r *run) error {
	wave := 64 // ranks may have different numbers of threads, and have to agree on the waves
	if r.Selection.Entries != nil {
		wave = 1 // which entries a file gives depends on those before it
	} else if j.team.size() == 1 {
		wave = j.filesAtOnce()
	}
	m := j.newMerger(d, r)
	for sources := range slices.Chunk(slices.DeleteFunc(slices.Clone(r.Sources), (*source).isBad), wave) {
		mine, err := j.surveyAll(ctx, share(j.team, sources, func(*source) int64 { return 1 }), m)
		if err != nil {
			return err
		}
		all, err := pool(ctx, j.team, mine)
		for i := 0; err == nil && i < len(all); i++ {
			err = m.add(ctx, sources[i], &all[i])
		}
		if err != nil {
			return err
		}
	}
	return m.finish()
}

// filesAtOnce bounds the open descriptors, and the memory of the descriptions.
func (j *job) filesAtOnce() int { return min(j.threads(), 8) }

func (j *job) surveyAll(ctx context.Context, sources []*source, m *merger) ([]survey, error) {
	surveys := make([]survey, len(sources))
	errs := make([]error, len(sources))
	each := j.Resources
	atOnce := max(1, min(len(sources), j.filesAtOnce()))
	each.Memory = max(1, j.eighths(8)/int64(atOnce))
	each.Threads = max(1, j.threads()/atOnce)
	_ = parallel.Each(atOnce, len(sources), func(i int) error {
		surveys[i], errs[i] = (&surveyor{job: j, merger: m, each: each}).survey(ctx, sources[i])
		if j.skipBad && isOwnFault(errs[i]) && ctx.Err() == nil {
			surveys[i] = survey{Bad: errs[i].Error()}
			errs[i] = nil
		}
		return errs[i]
	})
	return surveys, cmp.Or(errs...) // the first input's, whichever failed first
}

// optionError is a mistake in the options that shows at an input, and does not make it a bad file.
type optionError struct{ error }

func (e optionError) Unwrap() error { return e.error }

// isOwnFault reports whether an error means that an input is bad.
func isOwnFault(err error) bool {
	return err != nil && !errors.As(err, new(optionError)) && !errors.As(err, new(accessError))
}

// surveyor looks at one input. It only reads the merger.
type surveyor struct {
	*job
	merger *merger
	each   Resources
	opened *openSource
	result survey
}

func (s *surveyor) survey(ctx context.Context, input *source) (survey, error) {
	r := s.merger.run
	for level := r.Scrutiny; ; level++ {
		in, err := s.openInput(input)
		if err != nil {
			return survey{}, err
		}
		s.opened = &openSource{source: input, in: in, views: map[int]events.Source{}}
		err = in.conclude(s.surveyOpen(ctx, level))
		if err == nil && len(r.Sources) == 1 {
			s.keep(s.opened)
			return s.result, nil
		}
		in.Close()
		if !errors.Is(err, events.ErrStaleSchema) || level == checkAllEntries {
			return s.result, err
		}
	}
}

func (s *surveyor) surveyOpen(ctx context.Context, level scrutiny) error {
	in := s.opened.in
	r := s.merger.run
	c, err := r.Selection.chooseLoosely(in)
	if err != nil {
		return err
	}
	s.result = survey{Misses: c.misses}
	if err := s.describeSource(c); err != nil {
		return err
	}
	s.limitEntries(c.trees)
	if err := s.takeObjects(ctx, c.objects); err != nil {
		return err
	}
	origins, err := s.origins(c.trees)
	if err != nil {
		return err
	}
	sizes := mapped(c.trees, func(t *tree) int64 { return storedBytes(t.source()) })
	var total int64
	for _, size := range sizes {
		total += size
	}
	s.result.Trees = make([]surveyedTree, len(c.trees))
	for _, i := range leadersFirst(origins) {
		t := c.trees[i]
		o := &origins[i]
		if o.Shaped != nil && o.Shaped.Follows {
			o.Shaped.Mask = origins[o.Shaped.Leader].Shaped.Mask
		}
		o.Scrutiny = level
		if sizes[i] < total/10 {
			o.Scrutiny = max(level, checkFirstEntries) // so that a small tree cannot make a large one start over
		}
		o.Scrutiny, err = settle(ctx, in, t.whole, o, s.each)
		if err != nil {
			return err
		}
		view, err := r.Shaping.measure(ctx, in, t.whole, o, s.each)
		if err != nil {
			return err
		}
		o.Rows = view.Schema().Entries
		o.Runs = batch.Runs(view)
		s.opened.views[o.Key] = view
		s.result.Trees[i] = surveyedTree{s.withForms(ctx, view, t), *o, t.leftOut()}
	}
	return nil
}

func (s *surveyor) describeSource(c *chosen) (err error) {
	in := s.opened.in
	described := &s.result.Source
	described.ROOTVersion = in.root.Version
	described.Recovered = in.root.Recovered
	described.Skipped = c.skipped
	described.Stamp = in.stamp
	s.result.Identity, err = in.identity()
	if err != nil {
		return err
	}
	s.result.Streamers, described.StreamersKeyLen, err = in.root.StreamerInfos()
	if err != nil {
		return aboutFile(in.name, err)
	}
	if s.result.Streamers != nil {
		described.Streamers = fmt.Sprintf("streamers_%.8x", sha256.Sum256(s.result.Streamers))
	}
	return nil
}

// limitEntries gives the trees their part of --entries, which counts through all the inputs. The bookkeeping of an input
// belongs to its events, so none of it is taken if none of them are.
func (s *surveyor) limitEntries(trees []*tree) {
	r := s.merger.run
	wanted := r.Selection.Entries
	if wanted == nil {
		return
	}
	hasEvents := false
	isRead := len(r.Sources) == 1
	for _, t := range trees {
		if !t.followsEvents {
			continue
		}
		whole := t.whole.Schema()
		before := s.merger.offsets[pathKey(whole.Path)]
		t.entries = events.Range{Start: max(0, wanted.Start-before), End: max(0, wanted.End-before)}
		hasEvents = true
		// An input without events goes with the event after it, so that adjacent ranges take it once.
		isRead = isRead || t.entries.Len() > 0 && t.entries.Start < max(1, whole.Entries)
	}
	if !hasEvents || isRead {
		return
	}
	s.result.Source.Unread = true
	for _, t := range trees {
		t.entries = events.Range{}
	}
}

// takeObjects lists the objects of the input, and reads them if they are small.
func (s *surveyor) takeObjects(ctx context.Context, objects []*object) error {
	if s.result.Source.Unread || s.merger.run.isProbe {
		return nil
	}
	var bytes int64
	for _, o := range objects {
		bytes += o.Bytes
	}
	if bytes > smallObjects {
		s.result.Objects = objects
		return nil
	}
	skipped, err := s.opened.in.readObjects(ctx, objects, s.each.threads())
	s.result.Source.Skipped = append(s.result.Source.Skipped, skipped...)
	s.result.Objects = slices.DeleteFunc(objects, func(o *object) bool { return o.Value == nil })
	return err
}

// leadersFirst returns the indices of the origins, with those that take their mask from another after all others.
func leadersFirst(origins []origin) []int {
	var leaders, followers []int
	for i, o := range origins {
		if o.Shaped != nil && o.Shaped.Follows {
			followers = append(followers, i)
		} else {
			leaders = append(leaders, i)
		}
	}
	return append(leaders, followers...)
}

// origins says what is to be read of each chosen tree, and how it is to be shaped.
func (s *surveyor) origins(trees []*tree) ([]origin, error) {
	r := s.merger.run
	origins := make([]origin, len(trees))
	for i, t := range trees {
		whole := t.whole.Schema()
		origins[i] = origin{
			Key: t.key, HasEvents: t.hasEvents, Products: t.products, Needed: t.products, Read: t.entries,
			AllProducts: len(whole.Products), AllEntries: whole.Entries,
			FollowsEvents: t.followsEvents, IsFriend: t.followsEvents && len(t.group) > 1,
		}
		if first := t.group[0]; origins[i].IsFriend && first.whole.Schema().Entries != whole.Entries {
			origins[i].OutOfStep = first.path()
		}
	}
	if err := r.checkSettings(trees); err != nil {
		return nil, optionError{err}
	}
	misses, err := r.Shaping.plan(trees, origins, len(r.Sources) > 1 || len(s.merger.earlier) > 0 || r.isProbe, len(r.MissingFill) > 0)
	s.result.Misses = append(s.result.Misses, misses...)
	if err != nil {
		return nil, optionError{aboutFile(s.opened.in.name, err)}
	}
	return origins, nil
}

func pathKey(path []string) string { return strings.Join(path, "\x00") }

// settle makes the types of a newly opened tree as certain as its origin asks, and returns the scrutiny that gives
// the same types with the least work.
func settle(ctx context.Context, in *input, whole events.Source, o *origin, r Resources) (scrutiny, error) {
	if o.Scrutiny == trustDescriptions {
		return o.Scrutiny, nil
	}
	t := &tree{whole: whole, products: o.Needed, entries: o.Read}
	if err := t.settle(ctx, r); err != nil || o.Scrutiny == checkFirstEntries {
		return o.Scrutiny, err
	}
	in.prefetch(t.source())
	// One more round settles any type. Others are needed only by arrays that disagree with their counter.
	const maxRounds = 100
	for round, needed := 0, checkFirstEntries; ; round, needed = round+1, checkAllEntries {
		err := batch.Scan(ctx, r.pipeline(), func([]*events.Batch) error { return nil }, t.source())
		if !errors.Is(err, events.ErrStaleSchema) || round == maxRounds {
			return needed, err
		}
		if err := t.settle(ctx, r); err != nil {
			return needed, err
		}
	}
}
