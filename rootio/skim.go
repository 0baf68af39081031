package rootio

import (
	"context"
	"errors"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/parallel"
)

// shareThreads gives each product threads for settling in proportion to its size, so that the largest is not left running alone.
func (t *ttree) shareThreads(products []int, threads int) {
	sizes := make([]float64, len(products))
	total := 1.0
	for i, index := range products {
		for br := range t.products[index].branch.all() {
			sizes[i] += float64(max(0, br.totalBytes))
		}
		total += sizes[i]
	}
	for i, index := range products {
		// Many products need only a look at their first entries, and leave their share to the others.
		t.products[index].settleThreads = min(threads, int(2*float64(threads)*sizes[i]/total))
	}
}

var errMisfit = errors.New("a batch does not fit the plan")

// skim reads parts of some entries side by side, in batches of step, and returns the entry up to which all fit the plan.
// It learns nothing itself, so the types do not depend on the threads. With one thread, it reads nothing.
func (t *ttree) skim(ctx context.Context, p *product, entries events.Range, step int64) (fitting int64) {
	if p.settleThreads < 2 {
		return entries.Start
	}
	const leastBaskets = 4 // two parts decompress the basket in which they meet
	batches := (entries.Len()-1)/step + 1
	parts := min(int64(p.settleThreads), batches, entries.Len()/leastBaskets/p.longestBasket())
	if parts < 2 {
		return entries.Start
	}
	length := ((batches-1)/parts + 1) * step
	partOf := func(i int) events.Range {
		start := min(entries.End, entries.Start+int64(i)*length)
		return events.Range{Start: start, End: min(entries.End, start+length)}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_ = parallel.InOrder(int(parts), int(parts), func(i int) (int64, error) {
		failed, cursor, err := t.readUntilLesson(ctx, p, partOf(i), step)
		if err != nil || cursor.HasLessons() {
			return max(partOf(i).Start, failed.Start), nil //nolint:nilerr // the caller reads on from there, and meets the error again
		}
		return partOf(i).End, nil
	}, func(i int, end int64) error {
		fitting = end
		if end == partOf(i).End {
			return nil
		}
		cancel()
		return errMisfit
	})
	return fitting
}

// longestBasket returns the most entries that any basket of the product has, and at least 1.
func (p *product) longestBasket() int64 {
	longest := int64(1)
	for br := range p.branch.all() {
		for i := range br.baskets {
			longest = max(longest, br.baskets[i].Len())
		}
	}
	return longest
}
