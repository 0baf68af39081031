package th1

import (
	"fmt"
	"slices"
)

// isCategorical reports whether the axis knows its bins by their labels, and not by their positions.
func (a *Axis) isCategorical() bool { return a.Extendable && a.Labels != nil }

// shareCategories makes two labelled axes categorical if one is. Not every writer records that an axis is extendable.
func shareCategories(a, b *Axis) {
	if a.Labels != nil && b.Labels != nil && (a.Extendable || b.Extendable) {
		a.Extendable = true
		b.Extendable = true
	}
}

// isNamedByLabels reports whether each bin of an axis that holds anything has a label, and no two bins have the same.
func (h *Histogram) isNamedByLabels(axis int) bool {
	a := &h.Axes[axis]
	seen := make(map[string]bool, len(a.Labels))
	for i, use := range h.firstUses(axis)[1 : 1+a.bins()] {
		switch {
		case a.Labels == nil || a.Labels[i] == "":
			if isUsed(use) {
				return false
			}
		case seen[a.Labels[i]]:
			return false
		default:
			seen[a.Labels[i]] = true
		}
	}
	return true
}

// joinByLabel keeps the labels of the first histogram in their bins. New labels follow in the order in which ROOT
// meets their contents, so a label without any is left out. The axis doubles whenever it is full.
func joinByLabel(first, second *Histogram, axis int) joinedAxis {
	a := &first.Axes[axis]
	b := &second.Axes[axis]
	joined := joinedAxis{Axis: *a, second: make(binMap, b.bins()+2)}
	if !a.hasEdges(b.Edges) {
		joined.Range = nil
		if b.bins() > a.bins() && a.hasEdges(b.Edges[:len(a.Edges)]) && b.hasEqualBins() {
			joined.Edges = slices.Clone(b.Edges)
		}
	}
	var labels []string
	binOf := map[string]int{}
	for i, label := range a.Labels {
		if label != "" {
			binOf[label] = i + 1
			labels = a.Labels[: i+1 : i+1]
		}
	}
	for _, bin := range second.usedBins(axis) {
		label := b.Labels[bin-1]
		if binOf[label] == 0 {
			labels = append(labels, label)
			binOf[label] = len(labels)
		}
		joined.second[bin] = binOf[label]
	}
	for joined.bins() < len(labels) {
		joined.Edges = EqualEdges(2*joined.bins(), joined.low(), joined.low()+2*(joined.high()-joined.low()))
	}
	if len(labels) > 0 {
		joined.Extendable = true
		joined.Labels = make([]string, joined.bins())
		copy(joined.Labels, labels)
	}
	overflow := joined.bins() + 1
	joined.second[b.bins()+1] = overflow
	if joined.bins() > a.bins() {
		joined.Range = nil
		for bin := range a.bins() + 1 {
			joined.first = append(joined.first, bin)
		}
		joined.first = append(joined.first, overflow)
	}
	return joined
}

// usedBins returns the bins of an axis that hold anything, without the flow bins, in the order of their first use.
func (h *Histogram) usedBins(axis int) (bins []int) {
	uses := h.firstUses(axis)
	for bin := 1; bin <= h.Axes[axis].bins(); bin++ {
		if isUsed(uses[bin]) {
			bins = append(bins, bin)
		}
	}
	slices.SortFunc(bins, func(i, j int) int { return uses[i] - uses[j] })
	return bins
}

// placeLabels gives the axis the labels of an addend whose bins are matched by position.
func (a *Axis) placeLabels(labels []string, places binMap) error {
	if labels != nil && a.Labels == nil {
		a.Labels = make([]string, a.bins())
	}
	for i, label := range labels {
		bin := places.of(i + 1)
		if label == "" || bin < 1 || bin > a.bins() {
			continue
		}
		if earlier := a.Labels[bin-1]; earlier != "" && earlier != label {
			return fmt.Errorf("bin %d is labelled both %q and %q, and bins are matched by label only if "+
				"the axis is extendable and each filled bin has a label of its own", bin, earlier, label)
		}
		a.Labels[bin-1] = label
	}
	return nil
}
