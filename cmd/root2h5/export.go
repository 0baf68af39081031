package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.org/root2h5/internal/tool/export"
)

func exportCommand() *cobra.Command {
	var q query
	var force bool
	var output string
	command := &cobra.Command{
		Use:   "export INPUT... -o OUT.root",
		Short: "Write the numbers, strings, fixed arrays and lists of a conversion back as TTrees",
		Long: `Write the numbers, strings, fixed arrays and lists of a conversion back as TTrees.
Lists become counted arrays. Any other product is an error, until --drop leaves it out.
` + selectionHelp,
		Example: "  root2h5 export run7.h5 -o jets.root --keep 'nJet,Jet_*'",
		RunE: func(command *cobra.Command, args []string) error {
			if output == "" {
				return usageError(command, "export needs -o to name its output")
			}
			if err := checkOutputName(command, output, rootEndings); err != nil {
				return err
			}
			inputs, err := q.inputs(command, args)
			if err != nil {
				return err
			}
			e, err := export.Export(command.Context(), inputs, output, export.Options{Reading: q.reading(), Resources: q.limits(), Force: force})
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
	flags.StringVarP(&output, "output", "o", "", "the ROOT `FILE` to write")
	flags.BoolVar(&force, "force", false, "replace the output if it exists")
	q.addFlags(command)
	return command
}
