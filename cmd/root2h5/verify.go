package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.org/root2h5/convert"
)

func verifyCommand() *cobra.Command {
	var resources convert.Resources
	command := &cobra.Command{
		Use:   "verify [IN.root] OUT.h5",
		Short: "Compare every value of a conversion with its input",
		Long: `Read both files and compare every value bit for bit, repeating the selection
that OUT.h5 records. With OUT.h5 alone, check it against its own checksums.
OUT.h5 may also be a directory from --store npy.

The exit status is 0 if they are the same, 1 if they differ, and 2 for trouble.`,
		Example: "  root2h5 verify run7.root run7.h5",
		Args:    arguments(1, 2, "a ROOT file and its conversion, or the conversion alone"),
		RunE: func(command *cobra.Command, args []string) (err error) {
			limitProcess(resources)
			bar := newProgress(command.ErrOrStderr(), &resources)
			var summary *convert.Summary
			if len(args) == 1 {
				summary, err = convert.Check(command.Context(), args[0], resources)
			} else {
				summary, err = convert.Verify(command.Context(), args[0], args[1], resources)
			}
			if bar.close(); err != nil {
				return err
			}
			verdict := fmt.Sprintf("%s holds the same values as %s", summary.Output, summary.Input)
			if len(args) == 1 {
				verdict = summary.Output + " matches its checksums"
			}
			return printSummary(command.OutOrStdout(), summary, verdict)
		},
	}
	addResourceFlags(command.Flags(), &resources)
	return command
}
