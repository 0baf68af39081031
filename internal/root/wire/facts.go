package wire

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"example.org/root2h5/internal/root/rootfile"
)

// site names one place in a product's type, as a path of member names. A failure is never blamed on the empty site.
type site string

func (s site) child(name string) site { return s + "/" + site(name) }

// topic is the kind of a lesson. Forms store it, so its values never change.
type topic uint8

const (
	// undecodable: the values at the site contradict their description; the detail says how.
	undecodable topic = iota
	// hasVersion: the site holds the class version of the lesson's streamer.
	hasVersion
	// pointsTo: some pointer of the product leads to the class in the detail.
	pointsTo
	// clonesOf: the TClonesArray at the site holds the class in the detail.
	clonesOf
	// hasExtra: the site holds something that is nearly always absent; the detail says what.
	hasExtra
	// inBranch: the site was a branch of a split product; the detail is its number in the order of reading.
	inBranch
	// writtenAs: the values at the site have the reading in the detail, in place of the described one.
	writtenAs
	// unfitLoan: the data has another version of the class in the detail than those that were lent.
	unfitLoan
)

// subject is what a lesson is about.
type subject struct {
	topic topic
	site  site
}

// lesson is something that the data showed and the compiler had not assumed.
type lesson struct {
	subject
	detail   string
	streamer *Streamer
}

// errLesson stops a decoder that has left a lesson other than undecodable.
var errLesson = errors.New("the data needs a wider type")

// teach leaves a lesson and stops decoding.
func (c *Cursor) teach(l lesson) {
	if c.err == nil {
		c.lessons = append(c.lessons, l)
		c.fail(errLesson)
	}
}

func (c *Cursor) teachExtra(at site, what string) {
	c.teach(lesson{subject: subject{hasExtra, at}, detail: what})
}

// Blame leaves the lesson that the cursor's error makes the values at a site undecodable,
// unless the error has led to a lesson already.
func (c *Cursor) Blame(at string) {
	if c.err != nil && at != "" && !errors.Is(c.err, errLesson) {
		if c.start == c.end && strings.HasPrefix(at, "!") {
			c.doubt = &doubt{site(at), []string{unwritten}}
		}
		c.lessons = append(c.lessons, lesson{subject: subject{undecodable, site(at)}, detail: c.err.Error()})
		c.err = errors.Join(c.err, errLesson)
	}
}

// HasLessons reports whether what was decoded is unusable until the type has been compiled anew.
func (c *Cursor) HasLessons() bool { return len(c.lessons) > 0 }

// Facts holds what the data has shown about one product. The zero value knows nothing.
type Facts struct {
	known map[subject][]lesson
	// effort counts the members compiled, over all compilations.
	effort int
	// trials counts the passes over the data that have tried other readings.
	trials int
	// tableOrder, if set, lists the classes behind pointers in the order of a type that was merged from several files.
	tableOrder []string
	// headerless lists classes that have no header at any site.
	headerless []string
}

// maxEffort bounds the work of learning one type. Each round of lessons costs a pass over the data, and counts as
// effortOfRound members: there are at most 1,000 rounds, where real products need under 50.
const (
	maxEffort     = 2_000_000
	effortOfRound = 2_000
)

// Learn takes the cursor's lessons, and fails unless compiling anew is worth it: some lesson was new,
// and the type has not taken too much work already.
func (f *Facts) Learn(c *Cursor) error {
	learned := false
	for _, l := range c.lessons {
		if f.add(l) {
			learned = true
		}
	}
	c.lessons = c.lessons[:0]
	f.effort += effortOfRound
	if !learned || f.effort >= maxEffort {
		return rootfile.Limitf("its data is too irregular to be given one type, within the limits of %d attempts "+
			"and %d classes behind pointers", maxEffort/effortOfRound, maxTables)
	}
	return nil
}

func (f *Facts) add(l lesson) (isNew bool) {
	if slices.Contains(f.known[l.subject], l) {
		return false
	}
	if f.known == nil {
		f.known = map[subject][]lesson{}
	}
	f.known[l.subject] = append(f.known[l.subject], l)
	return true
}

// Undecodable returns why the values at a site must stay opaque, if they must.
func (f *Facts) Undecodable(at string) (reason string, is bool) {
	return f.first(undecodable, site(at))
}

func (f *Facts) first(t topic, at site) (detail string, known bool) {
	if lessons := f.known[subject{t, at}]; len(lessons) > 0 {
		return lessons[0].detail, true
	}
	return "", false
}

func (f *Facts) hasExtra(at site, what string) bool {
	return slices.ContainsFunc(f.known[subject{hasExtra, at}], func(l lesson) bool { return l.detail == what })
}

func (f *Facts) versions(at site) []*Streamer {
	var streamers []*Streamer
	for _, l := range f.known[subject{hasVersion, at}] {
		streamers = append(streamers, l.streamer)
	}
	slices.SortStableFunc(streamers, newestFirst)
	return streamers
}

// pointees returns the classes behind the product's pointers, sorted.
func (f *Facts) pointees() []string {
	if f.tableOrder != nil {
		return f.tableOrder
	}
	classes := map[string]bool{}
	for _, l := range f.known[subject{topic: pointsTo}] {
		classes[l.detail] = true
	}
	return slices.Sorted(maps.Keys(classes))
}
