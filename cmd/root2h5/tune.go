package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/internal/tool/tune"
)

func tuneCommand() *cobra.Command {
	var options tune.Options
	command := &cobra.Command{
		Use:   "tune IN.root",
		Short: "Try layouts, codecs and chunk sizes on a sample, and recommend flags for convert",
		Long: `Try layouts, codecs and chunk sizes on a sample, and recommend flags for convert.
The sample is the first 32 MiB of events, or --entries. In the score, size weighs
as much as the three speeds together. It takes a gain of 10% to leave the default,
and of 50% more to need anything beyond h5py.
` + selectionHelp,
		Example: "  root2h5 tune run7.root --keep 'Jet_*' --plot tune.png",
		Args:    oneFile,
		RunE: func(command *cobra.Command, args []string) error {
			limitProcess(options.Resources)
			bar := newProgress(command, &options.Resources)
			tuning, err := tune.Tune(command.Context(), args[0], options)
			bar.close()
			if err != nil {
				return err
			}
			return printTuning(command.OutOrStdout(), tuning)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&options.Plot, "plot", "", "draw the results in a .png, .svg or .pdf `FILE`")
	flags.BoolVar(&options.Force, "force", false, "replace the plot if it exists")
	addSelectionFlags(flags, &options.Selection)
	addProcessFlags(flags, &options.Resources)
	return command
}

func printTuning(w io.Writer, t *tune.Tuning) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "sample: %s, %s in memory\n", count(t.Events, "event"), size(t.Bytes))
	fmt.Fprintln(table, "flags\t size MB\twrite MB/s\tscan MB/s\trandom ms\tscore\th5py needs")
	var refusals string
	for _, trial := range t.Trials {
		if trial.Refusal != nil {
			refusals += fmt.Sprintf("%s failed: %s\n", trial.Name(), spelling.Escape(withFlags(trial.Refusal.Error())))
			continue
		}
		fmt.Fprintf(table, "%s\t%8.2f\t%10.0f\t%9.0f\t%9.2f\t%5.2f\t%s\n", trial.Name(), float64(trial.Bytes)/1e6,
			t.Rate(trial.Write), t.Rate(trial.Scan), trial.Random.Seconds()*1e3, trial.Score, trial.Needs)
	}
	fmt.Fprintf(table, "%srecommended: %s\n", refusals, t.Trials[t.Best].Name())
	return table.Flush()
}
