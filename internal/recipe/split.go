package recipe

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/recipe/steps"
	"example.org/root2h5/schema"
)

// SplitProduct is the last product of an event tree in a job with splits. It is an int8: the index
// of the split that the row fits, or -1.
const SplitProduct = "@split"

// splitItem matches NAME = EXPR. The name becomes a part of a file's name.
var splitItem = regexp.MustCompile(`(?s)^\s*([\pL\pN_][\pL\pN_.-]*)\s*=([^=].*)$`)

// SplitNames returns the names of the splits, in order.
func (s Shaping) SplitNames() (names []string, err error) {
	if len(s.Split) > math.MaxInt8 {
		return nil, fmt.Errorf("%s is given %d times, and the most is %d", SplitOption, len(s.Split), math.MaxInt8)
	}
	for _, item := range s.Split {
		parts := splitItem.FindStringSubmatch(item)
		if parts == nil {
			return nil, fmt.Errorf("%s %q: want NAME = EXPR, as in 'train = event %% 10 < 8'", SplitOption, item)
		}
		// Some file systems do not tell capitals from small letters.
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, parts[1]) }) {
			return nil, fmt.Errorf("%s has the name %s twice", SplitOption, parts[1])
		}
		names = append(names, parts[1])
	}
	return names, nil
}

// splitConditions checks the splits against the rows that they divide.
func (s Shaping) splitConditions(rows *schema.Tree) ([]*expr.Condition, error) {
	conditions := make([]*expr.Condition, len(s.Split))
	for i, item := range s.Split {
		// Blanks stand for the name, so that an error counts characters from the start of the item.
		name, text, _ := strings.Cut(item, "=")
		var err error
		conditions[i], err = expr.NewCondition(strings.Repeat(" ", utf8.RuneCountInString(name)+1)+text, rows)
		if err != nil {
			return nil, fmt.Errorf("%s %q: %w", SplitOption, item, err)
		}
	}
	return conditions, nil
}

// splitOutputs returns what a split can read: all that the steps leave, and the source entry.
func splitOutputs(after *schema.Tree) (outputs []int, rows *schema.Tree) {
	rows = new(*after)
	for i := range after.Products {
		outputs = append(outputs, i)
	}
	if indexOf(after, SourceEntry) >= 0 {
		return outputs, rows
	}
	entry := schema.Product{Name: SourceEntry, Type: schema.Of(schema.Int64), Entries: after.Entries}
	rows.Products = append(slices.Clip(rows.Products), entry)
	return append(outputs, steps.SourceEntry), rows
}

// splitReads checks the splits, and returns the outputs of the steps that they read.
func (s Shaping) splitReads(after *schema.Tree) (reads []int, err error) {
	outputs, rows := splitOutputs(after)
	conditions, err := s.splitConditions(rows)
	for _, condition := range conditions {
		for _, product := range condition.Products {
			reads = append(reads, outputs[product])
		}
	}
	return reads, err
}

// measureSplits returns the rows of each split.
func (c *checked) measureSplits(ctx context.Context, s Shaping, m *steps.Measurement, options MeasureOptions) ([]*shape.Mask, error) {
	if len(s.Split) == 0 {
		return nil, nil
	}
	outputs, _ := splitOutputs(c.Tree)
	rows, err := c.Apply(c.source, m, outputs)
	if err != nil {
		return nil, err
	}
	conditions, err := s.splitConditions(rows.Schema())
	if err != nil {
		return nil, err
	}
	masks := make([]*shape.Mask, len(conditions))
	for i, condition := range conditions {
		options.prefetch(events.Select(rows, condition.Products, events.All))
		condition.EntryOf = m.EntryOf
		masks[i], err = shape.Evaluate(ctx, rows, condition, events.All, options.Batch)
		if err != nil {
			return nil, fmt.Errorf("%s %q: %w", SplitOption, s.Split[i], nameStep(c.list, err))
		}
		for j, earlier := range masks[:i] {
			if row := earlier.FirstCommon(masks[i]); row >= 0 {
				return nil, fmt.Errorf("%s: entry %d fits both %q and %q", SplitOption, m.EntryOf(row), s.Split[j], s.Split[i])
			}
		}
	}
	return masks, nil
}
