package dataset

import (
	"maps"
	"slices"

	"example.org/root2h5/schema"
)

// largestPaddedRun is the most bytes that a padded collection may have in one run of rows, and still be read together.
// A larger one would take several batches, which are stored in order and so keep the other threads waiting.
const largestPaddedRun = 32 << 20

// Bundles returns the products that are best read together: all that share the work of some step, and then each padded
// collection, whose lists have to be compared with each other. See shape.Bundle.
func (t *Tree) Bundles() (bundles [][]int) {
	const ofSteps = ""
	// masks has, by the name of a product, the mask that stands for its bundle, or ofSteps.
	masks := map[string]string{}
	isOfSteps := func(name string) bool {
		mask, isBundled := masks[name]
		return isBundled && mask == ofSteps
	}
	for _, p := range t.Parts {
		if p.Plan == nil {
			continue
		}
		for _, name := range p.Plan.Shared {
			masks[name] = ofSteps
		}
		for _, c := range p.Plan.Padded {
			mask := c.Valid
			if slices.ContainsFunc(c.Products, isOfSteps) {
				mask = ofSteps
			}
			masks[c.Valid] = mask
			for _, name := range c.Products {
				masks[name] = mask
			}
		}
	}
	byMask := map[string][]int{}
	rowBytes := map[string]int64{}
	for i, p := range t.schema.Products {
		if mask, isBundled := masks[p.Name]; isBundled {
			byMask[mask] = append(byMask[mask], i)
			rowBytes[mask] += fixedBytes(p.Type)
		}
	}
	longestRun := t.longestRun()
	for _, mask := range slices.Sorted(maps.Keys(byMask)) {
		if mask == ofSteps || rowBytes[mask]*longestRun <= largestPaddedRun {
			bundles = append(bundles, byMask[mask])
		}
	}
	return bundles
}

// fixedBytes returns the size of a value in which every list has one item.
func fixedBytes(t *schema.Type) (bytes int64) {
	for _, member := range t.All() {
		if member.Kind.IsNumber() {
			bytes += int64(member.Width())
		}
	}
	return bytes
}

func (t *Tree) longestRun() (rows int64) {
	for _, p := range t.Parts {
		start := int64(0)
		for _, run := range p.Runs {
			rows = max(rows, run.End-start)
			start = run.End
		}
	}
	return rows
}
