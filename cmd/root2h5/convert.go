package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.org/root2h5/convert"
)

func convertCommand() *cobra.Command {
	var options convert.Options
	var output string
	var stats bool
	command := &cobra.Command{
		Use:   "convert IN.root [-o OUT.h5]",
		Short: "Convert every tree, RNTuple and histogram of a ROOT file to HDF5",
		Long: `Convert every tree, RNTuple and histogram of a ROOT file to HDF5.
IN.root is a path, or a root://, http:// or https:// URL.
The output appears whole or not at all.
` + selectionHelp,
		Example: `  root2h5 convert run7.root --verify
  root2h5 convert run7.root -o jets.h5 --keep 'Jet_*,MET_pt' --entries :10000`,
		Args: arguments(1, 1, "one input file (-o names the output)"),
		RunE: func(command *cobra.Command, args []string) error {
			limitProcess(options.Resources)
			start, bar := time.Now(), newProgress(command.ErrOrStderr(), &options.Resources)
			summary, err := convert.Convert(command.Context(), args[0], cmp.Or(output, convert.DefaultOutput(args[0], options.Store)), options)
			if bar.close(); err != nil {
				return err
			}
			verified := ""
			if options.Verify {
				verified = ", verified"
			}
			if !stats {
				summary.Stages = nil
			}
			return printSummary(command.OutOrStdout(), summary, fmt.Sprintf("%s (%s) -> %s (%s) in %.2f s%s",
				summary.Input, size(summary.InputBytes), summary.Output, size(summary.OutputBytes),
				time.Since(start).Seconds(), verified))
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&output, "output", "o", "", "the `FILE` to write (default: IN.h5 or IN.npy in the current directory)")
	flags.BoolVar(&options.Force, "force", false, "replace the output if it exists")
	flags.BoolVar(&options.Verify, "verify", false, "compare every value with the input before keeping the output")
	addSelectionFlags(flags, &options.Selection)
	flags.TextVar(&options.Store, "store", options.Store, "`STORE` is hdf5 (one file) or npy (a directory of files that numpy can memory-map)")
	flags.TextVar(&options.Layout, "layout", options.Layout,
		"`LAYOUT` is columns (a typed dataset for each member) or products (a MessagePack row for each event)")
	flags.Var(compressFlag(&options.Deflate), "compress", "deflate[:LEVEL] or none")
	flags.Var(sizeFlag(&options.Chunk, 1, 1<<30), "chunk", "size of a chunk before compression (default: up to 256 KiB, as --memory allows)")
	addResourceFlags(flags, &options.Resources)
	flags.BoolVar(&stats, "stats", false, "print the time and bytes of each stage")
	return command
}

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }
