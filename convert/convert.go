package convert

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/verify"
	"example.org/root2h5/internal/job/write"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/remote"
)

// Convert writes some inputs as one output, with their events in order. An input is a ROOT file or an earlier output, by
// path or URL. The output appears whole or not at all. Of several ranks, each calls it alike, and only rank 0 gets the summary.
func Convert(ctx context.Context, inputs []string, output string, options Options) (*Summary, error) {
	settings := options.forWriting()
	if err := settings.Check(inputs, output); err != nil {
		return nil, err
	}
	ctx, removeSpool := input.EnsureSpool(ctx)
	defer removeSpool()
	if settings.Arranges() {
		settings.Ranks = 0 // one rank does the work, and so gets all the threads and memory
	}
	return job.Run(ctx, settings.Resources, func(ctx context.Context, team ranks.Team, r job.Resources) (*Summary, error) {
		own := settings
		own.Resources = r
		results, err := write.Run(ctx, team, inputs, output, own)
		if err != nil || !team.IsLeader() {
			return nil, err
		}
		summaries := job.Map(results, summarizeConversion)
		summaries[0].OtherSplits = summaries[1:]
		return summaries[0], nil
	})
}

func summarizeConversion(result *write.Result) *Summary {
	summary := summarize(&result.Result)
	summary.Resumed = result.Resumed
	summary.FinishedBefore = result.FinishedBefore
	summary.Stages = result.Stages
	for tree, obstacles := range result.HEPCCE {
		summary.Trees[tree].HEPCCE = HEPCCEObstacles(obstacles)
	}
	if result.Exported != nil {
		summary.addExport(result.Exported)
	}
	return summary
}

// Verify reads an output and its inputs, and compares every value bit for bit or, in a lossy product, with its bound.
// It repeats the options that the output records. The inputs are those of the conversion and then of each append, with or
// without any that were bad. If the one input is another output, which this one was not made from, the two are compared
// as they are. So are any inputs and an output that is a ROOT file.
func Verify(ctx context.Context, inputs []string, output string, r Resources) (*Summary, error) {
	ctx, removeSpool := input.EnsureSpool(ctx)
	defer removeSpool()
	return job.Run(ctx, job.Resources(r), func(ctx context.Context, team ranks.Team, r job.Resources) (*Summary, error) {
		return summaryOf(verify.Against(ctx, team, r, inputs, output))
	})
}

// Check reads all of an output, and checks it against the checksums and structure that it records.
// The summary has the inputs, and what was left out of them, as the output's record gives them.
func Check(ctx context.Context, output string, r Resources) (*Summary, error) {
	return job.Run(ctx, job.Resources(r), func(ctx context.Context, team ranks.Team, r job.Resources) (*Summary, error) {
		return summaryOf(verify.Alone(ctx, team, r, output))
	})
}

func summaryOf(result *verify.Result, err error) (*Summary, error) {
	if err != nil || result == nil {
		return nil, err
	}
	return summarize(result), nil
}

// DefaultOutput returns the name for an input's conversion: its own with the store's ending, in the current directory.
func DefaultOutput(input string, store Store) string {
	if remote.IsURL(input) {
		input = path.Base(remote.Redact(input))
	}
	name := filepath.Base(remote.LocalPath(input))
	if ending := filepath.Ext(name); slices.Contains([]string{".root", ".h5", ".hdf5", ".npy", ".arrow", ".arrows", ".feather", ".ipc"}, ending) {
		name = strings.TrimSuffix(name, ending)
	}
	return name + write.Stores[store.String()].Extension()
}
