package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/internal/tool/stats"
)

func statsCommand() *cobra.Command {
	var q query
	var by string
	var asJSON bool
	command := &cobra.Command{
		Use:   "stats INPUT...",
		Short: "Print the count, mean, standard deviation, range and NaNs of each column",
		Long: `Print the count, mean, standard deviation, range and NaNs of each column of the
event tree, or of the trees that --tree names. Padding is left out.
` + selectionHelp,
		Example: "  root2h5 stats train.h5 --by label --json",
		RunE: func(command *cobra.Command, args []string) error {
			inputs, err := q.inputs(command, args)
			if err != nil {
				return err
			}
			trees, err := stats.Measure(command.Context(), inputs, stats.Options{Reading: q.reading(), Resources: q.limits(), By: by})
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(command.OutOrStdout(), map[string]any{"trees": trees})
			}
			return printStatistics(command.OutOrStdout(), trees, by)
		},
	}
	command.Flags().StringVar(&by, "by", "", "also count the rows with each value of this `PRODUCT`")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with all digits")
	q.addFlags(command)
	return command
}

func printStatistics(w io.Writer, trees []stats.Tree, by string) error {
	short := func(x *float64) string {
		if x == nil {
			return "-"
		}
		return fmt.Sprintf("%.6g", *x)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, t := range trees {
		fmt.Fprintf(table, "%s: %s\n  column\tcount\tmean\tstd\tmin\tmax\tNaN\tinfinite\n", spelling.Escape(t.Path), count(t.Rows, "row"))
		for _, c := range t.Columns {
			fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", spelling.Escape(c.Name), humanize.Comma(c.Count),
				short(c.Mean), short(c.Std), short(c.Min), short(c.Max), humanize.Comma(c.NaN), humanize.Comma(c.Infinite))
		}
		for _, class := range t.By {
			fmt.Fprintf(table, "  %s = %s: %s (%.1f%%)\n", spelling.Escape(by), spelling.Escape(string(class.Value)),
				count(class.Rows, "row"), 100*float64(class.Rows)/float64(t.Rows))
		}
	}
	return table.Flush()
}
