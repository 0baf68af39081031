package main

import (
	"github.com/spf13/cobra"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/recipe"
)

// query is the flags by which a command makes a dataset of its inputs, as convert does.
type query struct {
	list      string
	selection convert.Selection
	shaping   convert.Shaping
	missing   convert.Missing
	resources convert.Resources
}

func (q *query) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	addListFlag(flags, &q.list)
	addMissingFlag(command, &q.missing)
	addSelectionFlags(flags, &q.selection)
	addShapingFlags(flags, &q.shaping)
	addProcessFlags(flags, &q.resources)
}

// inputs returns the files that the arguments name, and makes the process keep to the resources.
func (q *query) inputs(command *cobra.Command, args []string) ([]string, error) {
	limitProcess(q.resources)
	files, passedOver, err := listInputs(command, args, q.list)
	if err != nil {
		return nil, err
	}
	// Standard output has the command's result.
	return files, printLines(command.ErrOrStderr(), notePassedOver(passedOver)...)
}

func (q *query) reading() record.Reading {
	return record.NewReading(input.Selection(q.selection), recipe.Shaping(q.shaping), record.Missing(q.missing))
}

func (q *query) limits() job.Resources { return job.Resources(q.resources) }
