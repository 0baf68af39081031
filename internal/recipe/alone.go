package recipe

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// Apply plans, measures and views one source of events, outside any job. The tree needs only Whole, Shaping and Totals.
func Apply(ctx context.Context, t Tree, keep, drop []string, options batch.Options) (events.Source, *Plan, error) {
	const keyMemory = 64 << 20
	if err := t.Shaping.Check(); err != nil {
		return nil, nil, err
	}
	t.Path = strings.Join(t.Whole.Schema().Path, "/")
	t.Entries = events.All
	t.HasEvents = true
	trees := []Tree{t}
	plans, misses, err := Plans(trees, t.Shaping, Setting{Keep: keep, Drop: drop, Choose: chooseInOne})
	if err != nil {
		return nil, nil, err
	}
	if len(misses) > 0 {
		return nil, nil, misses[0]
	}
	seen := NewSeen(cmp.Or(options.Memory/2, keyMemory), "")
	defer seen.Close()
	if err := plans[0].Measure(ctx, trees[0], plans, MeasureOptions{Batch: options, Seen: seen}); err != nil {
		return nil, nil, err
	}
	view, err := plans[0].View(trees[0])
	return view, cmp.Or(plans[0], new(Plan)), err
}

// chooseInOne is the Choose of a [Setting] that has one tree.
func chooseInOne(trees []*schema.Tree, keep, drop []string) ([][]int, []spelling.NoMatchError) {
	var all spelling.Products[struct{}]
	for _, p := range trees[0].Products {
		all.Add(strings.Join(trees[0].Path, "/"), p.Name, struct{}{})
	}
	isChosen := slices.Repeat([]bool{len(keep) == 0}, len(all.Items))
	misses := all.Each(KeepOption, keep, func(i int) { isChosen[i] = true })
	misses = append(misses, all.Each(DropOption, drop, func(i int) { isChosen[i] = false })...)
	var products []int
	for i := range isChosen {
		if isChosen[i] {
			products = append(products, i)
		}
	}
	return [][]int{products}, misses
}
