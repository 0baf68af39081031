package convert

import (
	"context"

	"example.org/root2h5/internal/store/wholefile"
)

// ExportOptions say how to export. Of the Resources, ranks are not used.
type ExportOptions struct {
	Selection
	Resources
	// Force lets the output replace a file, though never the input.
	Force bool
}

// Exported is the Summary of an export.
type Exported struct {
	Summary
	// Counters are the branches that were added to hold the lengths of lists, as TREE/BRANCH.
	Counters []string
}

// Export writes the trees of a conversion, or of a ROOT file, as TTrees. The output appears whole or not at all.
// For Windows on arm64 it is not supported.
func Export(ctx context.Context, input, output string, o ExportOptions) (*Exported, error) {
	return export(ctx, input, output, o)
}

// createOutput starts a local file that is none of the inputs.
func createOutput(inputs []string, output string, force bool) (*wholefile.File, error) {
	for _, input := range inputs {
		if err := checkFiles([]string{input}, output, output); err != nil {
			return nil, err
		}
	}
	return wholefile.Create(output, force, forceFlag)
}

// commitUnlessStopped names an output, unless its job has been told to stop by the time that it is on disk.
func commitUnlessStopped(ctx context.Context, file *wholefile.File) error {
	if err := file.Sync(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return file.Commit()
}
