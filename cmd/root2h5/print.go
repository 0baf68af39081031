package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"example.org/root2h5/connector"
	"example.org/root2h5/convert"
	"example.org/root2h5/internal/spelling"
)

func count[T int | int64](n T, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), noun, "")
}

// outOf is count for a part of a whole.
func outOf[T int | int64](part, whole T, noun string) string {
	if part == whole {
		return count(whole, noun)
	}
	return humanize.Comma(int64(part)) + " of " + count(whole, noun)
}

func printSummary(w io.Writer, s *convert.Summary, headline string, notes ...string) error {
	lines := append([]string{headline}, notes...)
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, input := range s.Recovered {
		add("  recovered: %s is incomplete, and only its complete entries are in", input)
	}
	for _, reason := range s.Bad {
		add("  left out: %s", withFlags(reason))
	}
	if len(s.Partial) > 0 {
		add("  converted before, and only in part: %s", firstOf(s.Partial))
	}
	if len(s.Unread) > 0 {
		add("  not read, being outside --entries: %s", firstOf(s.Unread))
	}
	if len(s.ReadInPart) > 0 {
		add("  read in part, so bookkeeping and histograms count more events than were taken: %s", firstOf(s.ReadInPart))
	}
	for _, tree := range s.Trees {
		add("  %s: %s, %s", tree.Path, sizeOfTree(tree),
			outOf(tree.Products-len(tree.Added), tree.AllProducts, "product"))
		for _, note := range notesOn(tree) {
			add("    %s", note)
		}
	}
	lines = append(lines, notesOnExport(s.Exported)...)
	if s.Objects > 0 {
		add("  beside the trees: %s (histograms, parameters, texts and others)", count(s.Objects, "object"))
	}
	if s.Summed {
		add("    histograms are summed over the inputs")
	}
	lines = append(lines, notesOnSkipped(s.Skipped)...)
	if len(s.Plugins) > 0 {
		add("  readers need a plugin for %s: in Python, import hdf5plugin", english.WordSeries(s.Plugins, "and"))
	}
	if err := printLines(w, lines...); err != nil {
		return err
	}
	return printStages(w, s.Stages)
}

// notesOnSkipped returns one line for each reason. ls names every key.
func notesOnSkipped(keys []convert.SkippedKey) (notes []string) {
	var reasons []string
	paths := map[string][]string{}
	classes := map[string][]string{}
	for _, key := range keys {
		if paths[key.Reason] == nil {
			reasons = append(reasons, key.Reason)
		}
		paths[key.Reason] = append(paths[key.Reason], key.Path)
		if !slices.Contains(classes[key.Reason], key.Class) {
			classes[key.Reason] = append(classes[key.Reason], key.Class)
		}
	}
	for _, reason := range reasons {
		notes = append(notes, fmt.Sprintf("  not converted: %s (%s: %s)", firstOf(paths[reason]), firstOf(classes[reason]), reason))
	}
	return notes
}

// noteOnOpaque names the first of some opaque values, and counts the others.
func noteOnOpaque(values []convert.OpaqueValue) string {
	note := fmt.Sprintf("opaque, not decoded: %s (%s)", values[0].Path, values[0].Reason)
	if len(values) > 1 {
		note += fmt.Sprintf(", and %s more that ls --json names", humanize.Comma(int64(len(values)-1)))
	}
	return note
}

// notePassedOver returns a line about what was found in directories and not taken, if anything was.
func notePassedOver(paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("  passed over %s, hidden or not ROOT: %s", count(len(paths), "file"), firstOf(paths))}
}

// printLines keeps whatever is in a line from being taken for more than text.
func printLines(w io.Writer, lines ...string) error {
	for _, line := range lines {
		if _, err := fmt.Fprintln(w, spelling.Escape(line)); err != nil {
			return err
		}
	}
	return nil
}

// notesOn says whatever makes a tree other than a plain copy.
func notesOn(tree convert.TreeSummary) (notes []string) {
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	added := tree.Entries - tree.Earlier
	if tree.Earlier > 0 {
		add("%s appended", count(added, "event"))
	}
	if tree.Failed > 0 {
		add("the cut kept %s read", outOf(added+tree.OtherRows, added+tree.OtherRows+tree.Failed, "event"))
	}
	if tree.Repeats > 0 {
		add("stored once: %s that earlier inputs have too", count(tree.Repeats, "entry"))
	}
	notes = append(notes, notesOnSteps(tree)...)
	switch {
	case tree.OutsideStep != "" && tree.OutsideEntries:
		add("left whole: --%s and --entries do not apply to it", tree.OutsideStep)
	case tree.OutsideStep != "":
		add("left whole: --%s does not apply to it", tree.OutsideStep)
	case tree.OutsideEntries:
		add("left whole: --entries does not apply to it")
	}
	if tree.OtherRows > 0 {
		add("this split has %s", outOf(tree.Entries, tree.Entries+tree.OtherRows, "row"))
	}
	for _, p := range tree.Padded {
		add("padded to %d, with the mask %s: %s cut off", p.Length, p.Valid, count(p.CutOff, "object"))
	}
	for _, list := range []struct {
		names []string
		what  string
	}{
		{tree.Unselected, "not selected"}, {slices.Concat(tree.Dropped, tree.DroppedMembers), "dropped, as some inputs lack them"},
		{tree.Shortened, "longer than the tree, and shortened"},
		{tree.Filled, "filled where inputs lack them"}, {tree.Widened, "widened"}, {tree.Added, "added"},
	} {
		if len(list.names) > 0 {
			add("%s: %s", list.what, firstOf(list.names))
		}
	}
	for _, p := range tree.Bare {
		add("serialized by its type, not as its class: %s (%s)", p.Name, p.Reason)
	}
	notes = append(notes, notesOnHEPCCE(tree.HEPCCE)...)
	for _, lossy := range tree.Lossy {
		notes = append(notes, noteOnLoss(lossy))
	}
	for _, p := range tree.Uneven {
		add("%s has %s", p.Name, count(p.Entries, "event"))
	}
	// Values that are left out are a loss, and so get a line apart from those whose bytes are kept.
	for _, isLost := range []bool{false, true} {
		values := slices.DeleteFunc(slices.Clone(tree.Opaque), func(v convert.OpaqueValue) bool { return isLeftOut(v) != isLost })
		if len(values) > 0 {
			notes = append(notes, noteOnOpaque(values))
		}
	}
	if tree.LacksDescriptions {
		add("--streamers-from FILE.root may decode more, with a file that describes those classes")
	}
	return notes
}

func noteOnLoss(l convert.Lossy) string {
	if l.Loss.IsReversible() {
		return fmt.Sprintf("%v: %s", l.Loss, firstOf(l.Products))
	}
	note := fmt.Sprintf("lossy, %v: %s", l.Loss, firstOf(l.Products))
	kind := "relative"
	if l.Loss.IsZFP() {
		kind = "absolute"
	}
	if l.Compared {
		note += fmt.Sprintf("; worst %s error %.3g of %.3g allowed, in %s", kind, l.Worst, l.Limit, l.WorstIn)
	}
	return note
}

func firstOf(names []string) string {
	const most = 4
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:most-1], ", "), humanize.Comma(int64(len(names)-most+1)))
}

func inputsOf(s *convert.Summary) string {
	if len(s.Inputs) == 1 {
		return s.Inputs[0]
	}
	return count(len(s.Inputs), "file")
}

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }

func printStages(w io.Writer, stages []connector.Stage) error {
	if len(stages) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "stage\ttime on all threads\tbatches\tbytes\trate")
	for _, s := range stages {
		fmt.Fprintf(table, "%s\t%.3f s", s.Name, s.Time.Seconds())
		if s.Batches > 0 && s.Time > 0 {
			fmt.Fprintf(table, "\t%s\t%s\t%s/s", humanize.Comma(s.Batches), size(s.Bytes), size(int64(float64(s.Bytes)/s.Time.Seconds())))
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}
