package recipe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/keyset"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/recipe/steps"
	"example.org/root2h5/schema"
)

// Seen has the keys that the Unique steps of a job have met. Samples whose steps have the same key share those.
// The inputs are measured one after another, and the keys of each count only once it is committed.
type Seen struct {
	memory int64
	dir    string
	sets   map[seenKey]*keyset.Set
}

// seenKey tells Unique steps apart. repeat counts the earlier steps of the same sample that have the same key.
type seenKey struct {
	tree, key string
	repeat    int
}

// NewSeen returns an empty Seen, which keeps about so many bytes of each key in memory, and the rest in a directory.
func NewSeen(memory int64, dir string) *Seen {
	return &Seen{memory: memory, dir: dir, sets: map[seenKey]*keyset.Set{}}
}

// setOf returns the keys of the last of some steps.
func (s *Seen) setOf(tree string, list []Step) *keyset.Set {
	keys := list[len(list)-1].keys()
	id := seenKey{tree: tree, key: strings.Join(keys, ",")}
	for _, step := range list[:len(list)-1] {
		if step.Kind == Unique && slices.Equal(step.keys(), keys) {
			id.repeat++
		}
	}
	if s.sets[id] == nil {
		s.sets[id] = keyset.New(s.memory, s.dir)
	}
	return s.sets[id]
}

// Commit keeps the keys that have been met since the last Commit.
func (s *Seen) Commit() error {
	for _, set := range s.sets {
		if err := set.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// Rollback forgets the keys that have been met since the last Commit.
func (s *Seen) Rollback() {
	for _, set := range s.sets {
		set.Rollback()
	}
}

// Close frees the disk that the keys take.
func (s *Seen) Close() {
	for _, set := range s.sets {
		set.Close()
	}
}

// Recall adds and commits the keys of some rows that an output has already.
func (s *Seen) Recall(ctx context.Context, shaping Shaping, tree string, rows events.Source, options batch.Options) error {
	recalled := map[*keyset.Set]bool{}
	for sample := range shaping.SampleCount() {
		list := shaping.StepsOf(sample)
		for i, step := range list {
			if step.Kind != Unique || recalled[s.setOf(tree, list[:i+1])] {
				continue
			}
			recalled[s.setOf(tree, list[:i+1])] = true
			if _, err := s.keepFirst(ctx, tree, list[:i+1], rows, MeasureOptions{Batch: options}); err != nil {
				return err
			}
		}
	}
	return s.Commit()
}

// CheckRecall refuses stored products from which [Seen.Recall] cannot get the keys.
func (s Shaping) CheckRecall(stored *schema.Tree) error {
	for sample := range s.SampleCount() {
		for i, step := range s.StepsOf(sample) {
			if step.Kind != Unique {
				continue
			}
			if _, err := checkKeys(step, stored); err != nil {
				return fmt.Errorf("%s cannot go with Options.Append, since the output does not hold its key: %w", step.label(i), err)
			}
		}
	}
	return nil
}

// keyColumns is the plan that defines the parts of a key, and their indices among its products.
type keyColumns struct {
	*steps.Plan
	outputs []int
}

// checkKeys checks the key of a Unique step against the products that it sees.
func checkKeys(step Step, tree *schema.Tree) (*keyColumns, error) {
	parts := step.keys()
	if len(parts) > keyset.Parts {
		return nil, fmt.Errorf("a key has at most %d parts", keyset.Parts)
	}
	var definitions []steps.Step
	var outputs []int
	for i, part := range parts {
		if _, err := expr.NewQuantity(part, tree); err != nil {
			return nil, fmt.Errorf("%q: %w", part, err)
		}
		definitions = append(definitions, steps.Step{Kind: steps.Define, Text: fmt.Sprintf("`@key%d` = %s", i, part)})
		outputs = append(outputs, len(tree.Products)+i)
	}
	plan, err := steps.Check(tree, definitions, steps.Options{})
	if err != nil {
		return nil, keyError(parts, err)
	}
	for i, output := range outputs {
		if t := plan.Tree.Products[output].Type; !t.Kind.IsNumber() || t.Kind.IsFloat() || len(t.Dims) > 0 {
			return nil, fmt.Errorf("%s is %.100v, and a key is made of integers", parts[i], t)
		}
	}
	return &keyColumns{plan, outputs}, nil
}

// keyReads returns the tree's products that the key of a step needs.
func (t *planned) keyReads(earlier []Step, step Step) ([]int, error) {
	before, err := t.check(earlier, t.plan.Assumed)
	if err != nil {
		return nil, err
	}
	key, err := checkKeys(step, before.Tree)
	if err != nil {
		return nil, err
	}
	return before.Needs(key.Needs(key.outputs)), nil
}

// keepFirst returns the mask of the rows whose key is new. The Unique is the last of the steps.
func (s *Seen) keepFirst(ctx context.Context, tree string, list []Step, rows events.Source, options MeasureOptions) (*shape.Mask, error) {
	step := list[len(list)-1]
	keys, err := keysOf(ctx, step, explained{rows, func(err error) error { return nameStep(list, err) }}, options.Batch)
	if err != nil {
		return nil, err
	}
	options.prefetch(keys)
	var mask shape.MaskBuilder
	filter := s.setOf(tree, list).Filter(mask.AppendBytes)
	for window, err := range batch.Ordered(ctx, keys, events.AllProducts(keys), events.Range{End: keys.Schema().Entries}, options.Batch) {
		if err != nil {
			return nil, keyError(step.keys(), err)
		}
		for row := range int(window.Len()) {
			var key keyset.Key
			for i, column := range window.Columns {
				key[i] = uint64(column.Int(row))
			}
			if err := filter.Add(key); err != nil {
				return nil, err
			}
		}
	}
	err = filter.Flush()
	return mask.Mask(), err
}

// keysOf returns a view with the parts of each row's key.
func keysOf(ctx context.Context, step Step, rows events.Source, options batch.Options) (events.Source, error) {
	key, err := checkKeys(step, rows.Schema())
	if err != nil {
		return nil, err
	}
	m, err := key.Measure(ctx, rows, events.All, steps.MeasureOptions{Batch: options})
	if err != nil {
		return nil, err
	}
	return key.Apply(rows, m, key.outputs)
}

// keyError says which part of a key an error of package steps is about.
func keyError(parts []string, err error) error {
	if failed, ok := errors.AsType[*steps.Error](err); ok {
		return fmt.Errorf("the key %s: %w", parts[failed.Step], failed.Err)
	}
	return err
}
