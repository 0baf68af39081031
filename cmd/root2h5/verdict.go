package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"example.org/root2h5/convert"
	"example.org/root2h5/events"
)

// printVerdict says that an output is right, and then what it lacks. If it was not compared with its inputs, that is
// known only from its record.
func printVerdict(w io.Writer, s *convert.Summary, compared bool, notes ...string) error {
	lacks := lacking(s, compared)
	headline := s.Output + " matches its checksums"
	if compared {
		headline = s.Output + " holds the same values as " + inputsOf(s)
		if slices.ContainsFunc(s.Trees, func(t convert.TreeSummary) bool { return lossyProducts(t) > 0 }) {
			headline += ", within the recorded bounds"
		}
		if len(lacks) > 0 {
			headline += ", but not everything"
		}
	}
	if err := printSummary(w, s, headline, notes...); err != nil || len(s.Inputs) == 0 {
		return err // a file that the library wrote has no inputs
	}
	heading := s.Output + " lacks"
	if !compared {
		heading = fmt.Sprintf("by its own record, %s was made from %s and lacks", s.Output, inputsOf(s))
	}
	if len(lacks) == 0 {
		return printLines(w, heading+" no event, product or key")
	}
	lines := []string{heading + ":"}
	for _, what := range lacks {
		lines = append(lines, "  "+what)
	}
	return printLines(w, lines...)
}

// lacking counts what the inputs have and the output does not. The summary has the names.
func lacking(s *convert.Summary, compared bool) (lacks []string) {
	add := func(n int64, noun, format string) {
		if n > 0 {
			lacks = append(lacks, strings.Replace(format, "#", count(n, noun), 1))
		}
	}
	add(int64(len(s.Bad)), "input", "# that could not be read")
	add(int64(len(s.Unread)), "input", "all of # outside --entries")
	add(int64(len(s.Partial)), "earlier conversion", "whatever # had left out")
	add(int64(len(s.Recovered)), "recovered input", "whatever is incomplete in #")
	add(int64(len(s.Skipped)), "key", "#, named above as not converted")
	if flags := flagsOf(s.Selections); flags != "" && !compared {
		lacks = append(lacks, "whatever "+flags+" left out")
	}
	if s.Summed {
		lacks = append(lacks, "each input's own histograms")
	}
	for _, t := range s.Trees {
		first := len(lacks)
		add(t.AllEntries+t.ExtraRows-t.Entries-t.Failed-t.OtherRows, "event", "# outside --entries")
		add(int64(len(t.Shortened)), "product", "the entries outside --entries of # longer than the tree")
		add(t.OtherRows, "row", "# outside this split")
		add(t.Failed, "event", "# that failed the cut")
		lacks = append(lacks, lackedBySteps(t)...)
		add(int64(len(t.Unselected)), "product", "# that --keep or --drop left out")
		add(int64(len(t.Dropped)), "product", "# that only some inputs have")
		add(int64(len(t.DroppedMembers)), "member", "# that only some inputs have")
		for _, p := range t.Padded {
			add(p.CutOff, "object", fmt.Sprintf("# past the first %d in the lists of %s", p.Length, p.Valid))
		}
		add(lossyProducts(t), "lossy product", "the exact values of #")
		add(countLeftOut(t.Opaque), "opaque field", "the values of #")
		for i := first; i < len(lacks); i++ {
			lacks[i] = t.Path + ": " + lacks[i]
		}
	}
	return lacks
}

// isLeftOut reports whether an opaque value does not even have its bytes, as with an RNTuple field of a later format.
func isLeftOut(v convert.OpaqueValue) bool {
	return strings.HasSuffix(v.Reason, "its values are left out")
}

func countLeftOut(values []convert.OpaqueValue) (n int64) {
	for _, v := range values {
		if isLeftOut(v) {
			n++
		}
	}
	return n
}

func lossyProducts(t convert.TreeSummary) (n int64) {
	for _, l := range t.Lossy {
		if !l.Loss.IsReversible() {
			n += int64(len(l.Products))
		}
	}
	return n
}

// flagsOf returns the distinct flags that choose products and entries. What --tree leaves out is among the keys.
func flagsOf(selections []convert.Selection) string {
	var flags []string
	add := func(flag string) {
		if !slices.Contains(flags, flag) {
			flags = append(flags, flag)
		}
	}
	for _, s := range selections {
		for _, glob := range s.Keep {
			add("--keep '" + glob + "'")
		}
		for _, glob := range s.Drop {
			add("--drop '" + glob + "'")
		}
		if e := s.Entries; e != nil && e.End == events.All.End {
			add(fmt.Sprintf("--entries %d:", e.Start))
		} else if e != nil {
			add(fmt.Sprintf("--entries %d:%d", e.Start, e.End))
		}
	}
	return strings.Join(flags, " ")
}
