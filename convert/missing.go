package convert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/schema"
)

// Missing says what to do about a product or tree that only some inputs have. A trigger bit is always filled.
type Missing string

const (
	// MissingIsError refuses the job before any work.
	MissingIsError Missing = ""
	// MissingFill fills it with false, 0, NaN or an empty list, or as [Shaping].Fill says, and records where.
	MissingFill Missing = "fill"
	// MissingDrop leaves it out.
	MissingDrop Missing = "drop"
)

// finish deals with whatever some inputs have and others lack.
func (m *merger) finish() error {
	if m.good == 0 {
		return errors.New("no input can be read: " + m.run.Sources[0].Bad)
	}
	if m.run.isProbe {
		return nil
	}
	m.misses = slices.DeleteFunc(m.misses, m.knownEarlier)
	if len(m.misses) > 0 {
		if len(m.run.Sources) == 1 {
			return aboutFile(m.run.Sources[0].Name, m.misses[0])
		}
		return m.misses[0]
	}
	if err := m.checkTriggers(); err != nil {
		return err
	}
	for _, t := range slices.Clone(m.trees) {
		if err := cmp.Or(t.checkFriends(), m.checkShaped(t), m.checkTree(t)); err != nil {
			return conflict{err}
		}
		t.settleForms()
	}
	return cmp.Or(m.endStage(), m.run.Selection.checkEntries(m.longest))
}

func (m *merger) noteTriggers(found *survey) {
	for _, t := range found.Trees {
		if s := t.Origin.Shaped; s != nil {
			for _, name := range s.Triggers {
				m.triggers[name] = true
			}
			m.assumed = append(m.assumed, s.Assumed...)
		}
	}
}

// checkTriggers makes sure that what the cut took for a trigger bit that did not fire is one, and not a typo.
func (m *merger) checkTriggers() error {
	if i := slices.IndexFunc(m.assumed, func(a miss) bool { return !m.triggers[a.Glob] && !m.knownEarlier(a) }); i >= 0 {
		return fmt.Errorf("in at least one input, %w", m.assumed[i])
	}
	return nil
}

// checkShaped refuses a cut that fits a tree in some inputs and not in others.
func (m *merger) checkShaped(t *mergedTree) error {
	ofRun := slices.DeleteFunc(slices.Clone(t.parts), func(p *part) bool { return p.run != m.run || p.empty })
	i := slices.IndexFunc(ofRun, func(p *part) bool { return p.Shaped == nil })
	if i >= 0 && slices.ContainsFunc(ofRun, func(p *part) bool { return p.Shaped != nil }) {
		return fmt.Errorf("%s: %s: --cut names something that this input lacks", ofRun[i].name, t.path())
	}
	return nil
}

const missingAdvice = "; --missing fill or --missing drop says what to do"

func (m *merger) checkTree(t *mergedTree) error {
	if dropped, err := m.checkPresence(t); dropped || err != nil {
		return err
	}
	keep := slices.Repeat([]bool{true}, len(t.schema.Products))
	for i, product := range t.schema.Products {
		lacking := slices.IndexFunc(t.parts, func(p *part) bool { return !p.empty && p.lacks(i) })
		if flag := m.madeUp[product.Name]; lacking >= 0 && flag != "" && t.parts[0].run != m.run {
			return fmt.Errorf("%s/%s comes from %s, which every run of one output needs if any has it", t.path(), product.Name, flag)
		}
		if lacking < 0 {
			continue
		}
		isNew := i >= m.earlier[t]
		if input, found := t.leftOutBy(i, product.Name); found && isNew && m.run.Missing == MissingDrop {
			keep[i] = false
			t.dropped = append(t.dropped, product.Name)
			continue
		} else if found {
			return fmt.Errorf("%s/%s is left out of %s and taken from %s, and to fill it would hide real values; "+
				"give every run the same --keep and --drop", t.path(), product.Name, input, t.first[i].name)
		}
		if isTriggerBit(product) || m.run.Missing == MissingFill {
			continue
		}
		if i < m.earlier[t] {
			// Earlier runs have had their say on their own files.
			lacking = slices.IndexFunc(t.parts, func(p *part) bool { return p.run == m.run && !p.empty && p.lacks(i) })
		}
		switch {
		case lacking < 0:
		case m.run.Missing == MissingDrop && i >= m.earlier[t]:
			keep[i] = false
			t.dropped = append(t.dropped, product.Name)
		case m.run.Missing == MissingDrop:
			return fmt.Errorf("%s lacks %s/%s, and to drop it would lose what %s holds; --missing fill keeps it",
				t.parts[lacking].name, t.path(), product.Name, t.first[i].name)
		default:
			return fmt.Errorf("%s lacks %s/%s, which %s has%s",
				t.parts[lacking].name, t.path(), product.Name, t.first[i].name, missingAdvice)
		}
	}
	t.schema.Products, t.first = masked(t.schema.Products, keep), masked(t.first, keep)
	for _, p := range t.parts {
		p.has = masked(p.has, keep)
	}
	return nil
}

func (m *merger) dropTree(t *mergedTree) {
	m.trees = slices.DeleteFunc(m.trees, func(other *mergedTree) bool { return other == t })
	delete(m.byPath, pathKey(t.schema.Path))
	for _, p := range t.parts {
		p.source.Skipped = append(p.source.Skipped, SkippedKey{t.path(), "tree", "other inputs lack it"})
	}
}

// isTriggerBit knows NanoAOD's. The trigger menu changes between runs, and a path that is not in it did not fire.
func isTriggerBit(p schema.Product) bool {
	return isTriggerName(p.Name) && p.Type.Equal(schema.Of(schema.Bool))
}

func isTriggerName(name string) bool {
	return slices.ContainsFunc([]string{"HLT", "L1", "DST_", "AlCa_", "MC_", "Dataset_"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
