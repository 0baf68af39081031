// Package export ends a dataset in a ROOT file of TTrees.
package export

import (
	"context"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/record"
)

// Options say how to export. Of the Resources, ranks are not used.
type Options struct {
	record.Reading
	job.Resources
	// Force lets the output replace a file, though never an input.
	Force bool
}

// Summary is that of an export.
type Summary struct {
	convert.Summary
	// Counters are the branches that were added to hold the lengths of lists, as TREE/BRANCH.
	Counters []string
}

// Export writes the trees of some inputs as TTrees. The output appears whole or not at all.
// For Windows on arm64 it is not supported.
func Export(ctx context.Context, inputs []string, output string, o Options) (*Summary, error) {
	return export(ctx, inputs, output, o)
}
