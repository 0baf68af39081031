package wire

import (
	"maps"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// A description can leave out how a value is written: the width of an enum in a container, or that a class has no
// header. Such a value has other possible readings, which are tried when the described one fails. A reading is
// a fact like any other, so the compiler follows it without knowing how it was found.

// The readings besides those of an enum, which are named after its number type. Forms store them.
const (
	// headerless: the class writes its described members and nothing else.
	headerless = "headerless"
	// unwritten: the branch has no bytes for its values.
	unwritten = "unwritten"
)

// doubt is a site whose values may be written in another way than the compiler assumed.
type doubt struct {
	at       site
	readings []string
}

func (d *doubt) without64Bits() *doubt {
	is64Bits := func(reading string) bool { return strings.HasSuffix(reading, "64_t") }
	return &doubt{d.at, slices.DeleteFunc(slices.Clone(d.readings), is64Bits)}
}

// enumDoubt returns the readings of an enum besides the assumed one, which takes the given bytes, if any.
// Unless the file gives the enum's own type somewhere, one that is narrower than an int is taken to be unsigned.
func (k *Compiler) enumDoubt(typeName string, assumedWidth int, at site) *doubt {
	own := numberKinds[k.catalog.enums[typeName]]
	d := &doubt{at: at}
	for _, kind := range []schema.Kind{schema.Uint8, schema.Uint16, schema.Int32, schema.Int64} {
		if own != 0 && own.Size() == kind.Size() {
			kind = own
		}
		if kind.Size() != assumedWidth {
			d.readings = append(d.readings, kind.String()+"_t")
		}
	}
	return d
}

// maybeEnum returns the plan for an item of a container or a member of an undescribed pair. The file does not say
// there whether a type is an enum, nor how wide. The plan is that of assumed unless the data has shown otherwise.
func (k *Compiler) maybeEnum(typeName string, at site, assumed func() Plan) Plan {
	if reading, is := k.facts.first(writtenAs, at); is && numberCodes[reading] != 0 {
		return Number(reading, "")
	}
	plan := assumed()
	if !k.mayBeEnum(typeName) {
		return plan
	}
	k.dependsOnData = true
	d := k.enumDoubt(typeName, plan.Width, at)
	if o, isObject := plan.Codec.(*object); isObject {
		o.doubt = d
	} else {
		plan.Codec = doubtful{plan.Codec, d, plan.Width > 0}
	}
	return plan
}

func (k *Compiler) mayBeEnum(typeName string) bool {
	return k.isUnknown(typeName) || numberCodes[typeName] == 0 && k.catalog.numberCode(typeName) != 0
}

// doubtful is a codec that notes a doubt: always for numbers, and for other values if they have no byte count.
type doubtful struct {
	Codec
	doubt    *doubt
	isNumber bool
}

func (d doubtful) Decode(c *Cursor, col *events.Column, n int) {
	if n > 0 && c.err == nil && (d.isNumber || c.byteCountAt(c.pos) == noEnd) {
		c.doubt = d.doubt
		// Read as 64 bits, an int would swallow the byte count after it, and the next object might still seem whole.
		if c.byteCountAt(c.pos+4) != noEnd {
			c.doubt = d.doubt.without64Bits()
		}
	}
	d.Codec.Decode(c, col, n)
}

// headerDoubt returns nil unless the catalog describes just one version of a class. Only a header tells versions apart.
func (k *Compiler) headerDoubt(class string, at site) *doubt {
	if len(k.catalog.described(classKey(class))) != 1 {
		return nil
	}
	return &doubt{at, []string{headerless}}
}

// withoutHeader adds the members of a class to a record, if the data has shown that the site has no headers.
func (k *Compiler) withoutHeader(r *Record, class string, at site) (codec Codec, is bool) {
	s := k.catalog.Find(class, 0, 0)
	if s == nil || !k.facts.isWrittenAs(at, headerless) && !slices.Contains(k.facts.headerless, class) {
		return nil, false
	}
	k.headerless = append(k.headerless, class)
	l := k.layout(r, s, at)
	return oneByOne{l.decodeOne, l.encodeOne}, true
}

func (f *Facts) isWrittenAs(at site, reading string) bool {
	known, _ := f.first(writtenAs, at)
	return known == reading
}

// Unwritten reports whether every entry of a branch has been empty so far, although its values need bytes.
func (f *Facts) Unwritten(at string) bool {
	_, failed := f.Undecodable(at)
	return !failed && f.isWrittenAs(site(at), unwritten)
}

// Nothing is the plan for a branch whose entries are all empty: an empty list for each.
var Nothing = Plan{Type: schema.ListOf(schema.RecordOf("")), Codec: oneByOne{
	decode: func(_ *Cursor, col *events.Column) { col.End(0) },
	encode: func(*writer, *events.Column, int) {},
}}

// Trial compiles a product with the given facts and reads it up to the first lessons, which the returned cursor has.
// It reads the entries that have just failed or, if asked, all entries. Lessons are not an error.
type Trial func(facts *Facts, allEntries bool) (*Cursor, error)

// maxTrials bounds the trials of one product. Past it, values that fail are kept opaque.
const maxTrials = 300

// TryReadings looks for another reading of the values that a cursor has failed on. If exactly one uses up their bytes,
// it replaces the cursor's lesson that they are undecodable. Should later entries contradict that reading, they fail in
// their turn, and the values become opaque after all.
func (f *Facts) TryReadings(c *Cursor, trial Trial) error {
	blamed, failed := c.blamed()
	if !failed {
		return nil
	}
	for _, allEntries := range []bool{false, true} {
		s := search{facts: f, blamed: blamed, trial: trial, allEntries: allEntries}
		if err := s.extend(nil, c.doubt); err != nil {
			return err
		}
		if len(s.found) == 0 || f.trials >= maxTrials {
			return nil
		}
		if len(s.found) == 1 {
			c.lessons = append(c.lessons[:len(c.lessons)-1], s.found[0]...)
			return nil
		}
	}
	return nil
}

// blamed returns the site that the cursor has failed at. That lesson is always its last.
func (c *Cursor) blamed() (at site, failed bool) {
	if len(c.lessons) == 0 {
		return "", false
	}
	last := c.lessons[len(c.lessons)-1]
	return last.site, last.topic == undecodable
}

// search collects the sets of readings with which the values at the blamed site can be decoded.
type search struct {
	facts      *Facts
	blamed     site
	trial      Trial
	allEntries bool
	found      [][]lesson
}

// extend tries each reading of a doubtful site, together with the readings that were chosen before.
func (s *search) extend(chosen []lesson, d *doubt) error {
	if d == nil || !s.blamed.encloses(d.at) {
		return nil
	}
	about := subject{writtenAs, d.at}
	if len(s.facts.known[about]) > 0 || slices.ContainsFunc(chosen, func(l lesson) bool { return l.subject == about }) {
		return nil
	}
	for _, reading := range d.readings {
		if err := s.try(append(slices.Clip(chosen), lesson{subject: about, detail: reading})); err != nil {
			return err
		}
	}
	return nil
}

// try reads with some readings. Lessons about other parts of the product hold for this trial only.
func (s *search) try(readings []lesson) error {
	facts := s.facts.clone()
	for _, l := range readings {
		facts.add(l)
	}
	for s.facts.trials < maxTrials {
		s.facts.trials++
		c, err := s.trial(facts, s.allEntries)
		if err != nil {
			return err
		}
		if !c.HasLessons() {
			s.found = append(s.found, readings)
			return nil
		}
		if at, failed := c.blamed(); failed && (s.blamed.encloses(at) || at.encloses(s.blamed)) {
			return s.extend(readings, c.doubt)
		}
		if facts.Learn(c) != nil {
			break
		}
	}
	return nil //nolint:nilerr // readings that contradict the facts are not among those found
}

func (f *Facts) clone() *Facts {
	known := maps.Clone(f.known)
	for about, lessons := range known {
		known[about] = slices.Clip(lessons)
	}
	return &Facts{known: known}
}

// encloses reports whether the other site is this one or lies within it.
// A whole branch, such as "!7", encloses the site of its values, "#7".
func (s site) encloses(other site) bool {
	rest, is := strings.CutPrefix(other.ofValues(), s.ofValues())
	return is && (rest == "" || strings.ContainsAny(rest[:1], "/[;"))
}

func (s site) ofValues() string {
	if branch, is := strings.CutPrefix(string(s), "!"); is {
		return "#" + branch
	}
	return string(s)
}
