package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.org/root2h5/convert"
)

func exportCommand() *cobra.Command {
	var options convert.ExportOptions
	var output string
	command := &cobra.Command{
		Use:   "export IN.h5 -o OUT.root",
		Short: "Write the numbers, strings, fixed arrays and lists of a conversion back as TTrees",
		Long: `Write the numbers, strings, fixed arrays and lists of a conversion back as TTrees.
Lists become counted arrays. Any other product is an error, until --drop leaves it out.
` + selectionHelp,
		Example: "  root2h5 export run7.h5 -o jets.root --keep 'nJet,Jet_*'",
		Args:    oneFile("-o names the output"),
		RunE: func(command *cobra.Command, args []string) error {
			if output == "" {
				return usageError(command, "export needs -o to name its output")
			}
			if err := checkOutputName(command, output, rootEndings); err != nil {
				return err
			}
			limitProcess(options.Resources)
			e, err := convert.Export(command.Context(), args[0], output, options)
			if err != nil {
				return err
			}
			headline := fmt.Sprintf("%s -> %s (%s)", inputsOf(&e.Summary), e.Output, size(e.OutputBytes))
			if len(e.Counters) > 0 {
				headline += ", with new counters: " + firstOf(e.Counters)
			}
			return reportCommitted(func() error { return printSummary(command.OutOrStdout(), &e.Summary, headline) })
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&output, "output", "o", "", "the ROOT `FILE` to write")
	flags.BoolVar(&options.Force, "force", false, "replace the output if it exists")
	addSelectionFlags(flags, &options.Selection)
	addProcessFlags(flags, &options.Resources)
	return command
}
