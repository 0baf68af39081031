package main

import (
	"github.com/spf13/cobra"

	"example.org/root2h5/convert"
)

func verifyCommand() *cobra.Command {
	var resources convert.Resources
	var list string
	command := &cobra.Command{
		Use:   "verify [INPUT...] OUT.h5",
		Short: "Compare every value of a conversion with its inputs, and say what it lacks",
		Long: `Read the inputs and the output and compare every value bit for bit, repeating
the options that OUT.h5 records. Give the inputs as they were given to convert,
and then those of each --append. With OUT.h5 alone, check it against its own
checksums. With another output before it, compare the two. Either may also be a
directory from --store npy. If the last file is a ROOT file, such as an export,
compare it with the inputs as they are.

Products from --lossy are held to their bound, and the worst error is printed.
The last lines say what the output lacks of the inputs: read them before you
delete anything.

The exit status is 0 if all that the output holds is right, whatever it lacks,
1 if something differs, and 2 for trouble.`,
		Example: "  root2h5 verify run7.root run7.h5",
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(command, "verify takes ROOT files and then their conversion, or the conversion alone")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) (err error) {
			inputs := args[: len(args)-1 : len(args)-1]
			output := args[len(args)-1]
			var passedOver []string
			if len(inputs) > 0 || list != "" || recipeOf(command).hasInputs() {
				inputs, passedOver, err = listInputs(command, inputs, list)
				if err != nil {
					return err
				}
			}
			summary, err := runJob(command, output, &resources, func() (*convert.Summary, error) {
				if len(inputs) == 0 {
					return convert.Check(command.Context(), output, resources)
				}
				return convert.Verify(command.Context(), inputs, output, resources)
			})
			if summary == nil || err != nil {
				return err
			}
			return printVerdict(command.OutOrStdout(), summary, len(inputs) > 0, notePassedOver(passedOver)...)
		},
	}
	command.Flags().SortFlags = false
	addListFlag(command.Flags(), &list)
	addRecipeFlag(command.Flags(), nil, "take the inputs from a recipe")
	addResourceFlags(command.Flags(), &resources)
	return command
}
