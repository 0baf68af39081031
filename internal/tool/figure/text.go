package figure

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/internal/tool/histogram"
)

// Text writes a line with a bar for each bin, to fit a terminal of some columns. The bars of a panel have one scale.
func Text(w io.Writer, panels []Panel, log bool, columns int) error {
	var out strings.Builder
	for i, p := range panels {
		if i > 0 {
			out.WriteByte('\n')
		}
		heading := p.Quantity
		if p.Title != "" {
			heading += " (" + p.Title + ")"
		}
		if log {
			heading += ", log scale"
		}
		fmt.Fprintln(&out, spelling.Escape(heading))
		p.writeBars(&out, log, columns)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (p *Panel) writeBars(out io.Writer, log bool, columns int) {
	names := make([][]string, len(p.Histograms))
	nameWidth := 0
	countWidth := 0
	for i, h := range p.Histograms {
		names[i] = binNames(h)
		for bin, name := range names[i] {
			nameWidth = max(nameWidth, utf8.RuneCountInString(name))
			countWidth = max(countWidth, len(amount(h.Counts[bin])))
		}
	}
	const gaps, narrowest = 7, 10
	room := float64(max(narrowest, columns-nameWidth-countWidth-gaps))
	_, leastPositive, most := p.heights()
	for i, h := range p.Histograms {
		fmt.Fprintln(out, caption(h))
		for bin, n := range h.Counts {
			share := n / most
			if log {
				share = math.Log(2*n/leastPositive) / math.Log(2*most/leastPositive)
			}
			fmt.Fprintf(out, "  %*s  %*s │%s\n", nameWidth, names[i][bin], countWidth, amount(n), bar(n, share*room))
		}
	}
}

// bar shows any count above 0, however small.
func bar(count, length float64) string {
	if count <= 0 {
		return ""
	}
	eighths := max(1, int(math.Round(length*8)))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

func binNames(h *histogram.Histogram) []string {
	edges := edgeNames(h.Edges)
	lows := edges[:len(h.Counts)]
	highs := slices.Clone(edges[1:])
	if holdsIntegers(h) {
		for i := range lows {
			lows[i] = fmt.Sprint(int64(h.Edges[i] + 0.5))
			highs[i] = fmt.Sprint(int64(h.Edges[i+1] - 0.5))
		}
	}
	names := make([]string, len(lows))
	width := max(len(highs[0]), len(highs[len(highs)-1]))
	for i, low := range lows {
		high := highs[i]
		switch {
		case h.Names != nil:
			names[i] = spelling.Escape(h.Names[i])
		case low == high:
			names[i] = low
		default:
			names[i] = fmt.Sprintf("%s to %*s", low, width, high)
		}
	}
	return names
}

// edgeNames returns the edges with the fewest digits that are right to a hundredth of the narrowest bin.
func edgeNames(edges []float64) []string {
	narrowest := math.Inf(1)
	format := byte('f')
	for i := range edges[1:] {
		narrowest = min(narrowest, edges[i+1]-edges[i])
	}
	if largest := max(-edges[0], edges[len(edges)-1]); largest > 1e9 || largest < 1e-4 {
		format = 'e'
	}
	for digits := 0; ; digits++ {
		var names []string
		if !slices.ContainsFunc(edges, func(edge float64) bool {
			names = append(names, strconv.FormatFloat(edge, format, digits, 64))
			shown, _ := strconv.ParseFloat(names[len(names)-1], 64)
			return math.Abs(shown-edge) > narrowest/100
		}) {
			return names
		}
	}
}
