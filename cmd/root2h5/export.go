package main

import (
	"time"

	"github.com/spf13/cobra"

	"example.org/root2h5/convert"
)

func exportCommand() *cobra.Command {
	options := convert.Options{Store: convert.TTree, SkipStages: true}
	var output, list string
	command := &cobra.Command{
		Use:   "export INPUT... -o OUT.root",
		Short: "Write conversions or ROOT files as one ROOT file, with their classes and histograms",
		Long: `Write conversions or ROOT files as one ROOT file of TTrees and histograms.
What came from a TTree goes back as it was, objects as their classes. Anything
else becomes branches that need no dictionary, such as Muon_pt[nMuon].
The output appears whole or not at all. If its name ends in .parquet, it is one
tree as a Parquet file.
` + selectionHelp,
		Example: `  root2h5 export run7.h5 -o run7.root --verify
  root2h5 export a.h5 b.h5 -o jets.root --keep 'Jet_*' --cut 'nJet > 1'`,
		RunE: func(command *cobra.Command, args []string) error {
			if output == "" {
				return usageError(command, "export needs -o to name its output")
			}
			if endsIn(output, parquetEndings) {
				return exportParquet(command, args, list, output, options)
			}
			if err := checkOutputName(command, output, rootEndings); err != nil {
				return err
			}
			inputs, passedOver, err := listInputs(command, args, list)
			if err != nil {
				return err
			}
			limitProcess(options.Resources)
			start := time.Now()
			bar := newProgress(command, &options.Resources)
			summary, err := convert.Convert(command.Context(), inputs, output, options)
			bar.close()
			if err != nil {
				return err
			}
			return reportCommitted(func() error {
				headline := conversionHeadline(summary, time.Since(start), options.Verify)
				return printSummary(command.OutOrStdout(), summary, headline, notePassedOver(passedOver)...)
			})
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&output, "output", "o", "", "the ROOT or Parquet `FILE` to write")
	flags.BoolVar(&options.Force, "force", false, "replace the output if it exists")
	flags.BoolVar(&options.Verify, "verify", false, "compare every value with the input before keeping the output")
	flags.StringVar(&options.TTree.Compression, "compress", "",
		"the `CODEC`: zlib, zstd, lz4 or lzma, each with an optional :LEVEL, or none (default: zlib:1)")
	flags.BoolVar(&options.TTree.Flat, "flat", false, "write no classes: vectors become counted arrays, and objects a branch for each member")
	addListFlag(flags, &list)
	addMissingFlag(command, &options.Missing)
	flags.BoolVar(&options.SkipBadFiles, "skip-bad-files", false, "leave out an input that is absent or damaged")
	addSelectionFlags(flags, &options.Selection)
	addShapingFlags(flags, &options.Shaping)
	addProcessFlags(flags, &options.Resources)
	offer(command, "compress", "zlib", "zstd", "lz4", "lzma", "none")
	return command
}

// notesOnExport returns the lines about what a ROOT output holds in another way than its inputs.
func notesOnExport(e convert.Exported) (notes []string) {
	if len(e.Counters) > 0 {
		notes = append(notes, "  new counters: "+firstOf(e.Counters))
	}
	for _, p := range e.Flattened {
		notes = append(notes, "  flattened, and so not of its class: "+p.Name+" ("+p.Reason+")")
	}
	if len(e.Zeroed) > 0 {
		notes = append(notes, "  members that the inputs lack are written as 0 or empty in: "+firstOf(e.Zeroed))
	}
	return notes
}
