package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/recipe"
)

// sizeOfTree returns how many rows a tree has, beside how many its inputs have.
func sizeOfTree(tree convert.TreeSummary) string {
	if tree.HasItemRows {
		return count(tree.Entries, "row") + " from " + count(tree.AllEntries, "event")
	}
	return outOf(tree.Entries, tree.AllEntries, "event")
}

// notesOnSteps returns the cut flow, unless there is only one cut, and what has become of indices and members.
func notesOnSteps(tree convert.TreeSummary) (notes []string) {
	isMoreThanACut := func(flow convert.CutFlow) bool {
		return flow.Sample != "" || len(flow.Steps) > 1 || flow.Steps[0].Step.Kind != recipe.Cut
	}
	if slices.ContainsFunc(tree.CutFlows, isMoreThanACut) {
		for _, flow := range tree.CutFlows {
			notes = append(notes, notesOnFlow(flow)...)
		}
	}
	if len(tree.Renumbered) > 0 {
		notes = append(notes, "renumbered: "+strings.Join(tree.Renumbered, ", "))
	}
	if len(tree.Unresolved) > 0 {
		notes = append(notes, "not renumbered, as their target could not be told: "+strings.Join(tree.Unresolved, ", "))
	}
	if len(tree.Narrowed) > 0 {
		notes = append(notes, "only some members are kept: "+firstOf(tree.Narrowed))
	}
	return notes
}

func notesOnFlow(flow convert.CutFlow) []string {
	width := len(humanize.Comma(flow.Read))
	for _, step := range flow.Steps {
		width = max(width, len(humanize.Comma(step.Rows)))
	}
	lines := []string{"cut flow of " + cmp.Or(flow.Sample, "the inputs") + ":", fmt.Sprintf("  %*s  read", width, humanize.Comma(flow.Read))}
	for _, step := range flow.Steps {
		lines = append(lines, fmt.Sprintf("  %*s  %s", width, humanize.Comma(step.Rows), step.Step))
	}
	for _, name := range slices.Sorted(maps.Keys(flow.Totals)) {
		lines = append(lines, fmt.Sprintf("  total(%s) is %v", name, flow.Totals[name]))
	}
	return lines
}

// lackedBySteps returns what steps other than cuts of events may have left out of a tree.
func lackedBySteps(tree convert.TreeSummary) (lacks []string) {
	wording := map[recipe.Kind]string{
		recipe.Select: "the items that --select left out",
		recipe.Sort:   "the order that the items had before --sort",
		recipe.Define: "any product that --define replaced",
		recipe.Rows:   "the events and items that gave no row",
	}
	for _, flow := range tree.CutFlows {
		for _, step := range flow.Steps {
			if what := wording[step.Step.Kind]; what != "" && !slices.Contains(lacks, what) {
				lacks = append(lacks, what)
			}
		}
	}
	if len(tree.Narrowed) > 0 {
		lacks = append(lacks, "the members of "+count(len(tree.Narrowed), "product")+" that --keep or --drop left out")
	}
	return lacks
}
