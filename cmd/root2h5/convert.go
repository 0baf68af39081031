package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/remote"
)

func convertCommand() *cobra.Command {
	var options convert.Options
	var output, list string
	var stats bool
	command := &cobra.Command{
		Use:   "convert INPUT... [-o OUT.h5]",
		Short: "Convert every tree, RNTuple and histogram of ROOT files to one HDF5 file",
		Long: `Convert every tree, RNTuple and histogram of ROOT files to one HDF5 file.
An input may also be an earlier output, to skim, merge or recompress it.
The output appears whole or not at all. Under mpirun or srun, the ranks share
the work.
` + selectionHelp,
		Example: `  root2h5 convert run7.root --verify
  root2h5 convert run7.root -o jets.h5 --keep 'Jet_*,MET_pt' --entries :10000
  root2h5 convert --files-from ttbar.txt -o train.h5 --keep 'Jet_*' \
      --cut 'nJet >= 2 && MET_pt > 40' --pad 'Jet_*=10' --set label=1 --append`,
		RunE: func(command *cobra.Command, args []string) error {
			inputs, passedOver, err := listInputs(command, args, list)
			if err != nil {
				return err
			}
			output, err = chooseOutput(command, output, inputs, options.Store)
			if err != nil {
				return err
			}
			options.SkipStages = !stats
			start := time.Now()
			summary, err := runJob(command, output, &options.Resources, func() (*convert.Summary, error) {
				return convert.Convert(command.Context(), inputs, output, options)
			})
			if summary == nil || err != nil {
				return err
			}
			return reportCommitted(func() error {
				elapsed := time.Since(start)
				err := printSummary(command.OutOrStdout(), summary, conversionHeadline(summary, elapsed, options.Verify), notePassedOver(passedOver)...)
				for _, split := range summary.OtherSplits {
					err = cmp.Or(err, printSummary(command.OutOrStdout(), split, conversionHeadline(split, elapsed, options.Verify)))
				}
				return err
			})
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&output, "output", "o", "", "the `FILE` to write (default: IN.h5 or IN.npy in the current directory)")
	flags.BoolVar(&options.Force, "force", false, "replace the output if it exists")
	flags.BoolVar(&options.Verify, "verify", false, "compare every value with the input before keeping the output")
	addListFlag(flags, &list)
	addMissingFlag(command, &options.Missing)
	addDatasetFlags(flags, &options)
	addSelectionFlags(flags, &options.Selection)
	addShapingFlags(flags, &options.Shaping)
	addOrderFlags(flags, &options.Shaping)
	addFormatFlags(flags, &options)
	addResourceFlags(flags, &options.Resources)
	flags.BoolVar(&stats, "stats", false, "print the time and bytes of each stage")
	offer(command, "store", "hdf5", "npy")
	offer(command, "layout", "columns", "products", "packed", "compound")
	offer(command, "serializer", "msgpack", "root")
	offer(command, "compress", "deflate", "zstd", "lz4", "none")
	return command
}

func addMissingFlag(command *cobra.Command, missing *convert.Missing) {
	command.Flags().StringVar((*string)(missing), "missing", "",
		"`HOW` to treat a product that only some inputs have: fill or drop (default: an error, but trigger bits are filled)")
	offer(command, "missing", "fill", "drop")
}

func addDatasetFlags(flags *pflag.FlagSet, o *convert.Options) {
	flags.BoolVar(&o.SkipBadFiles, "skip-bad-files", false, "leave out an input that is absent or damaged, and record it")
	flags.BoolVar(&o.Append, "append", false, "add the inputs to the output, if it exists")
	flags.BoolVar(&o.Resume, "resume", false, "continue from the last checkpoint of the same command")
	flags.DurationVar(&o.Checkpoint, "checkpoint", 0, "the `TIME` between checkpoints, such as 30s (default: from 5s, growing to 2m)")
}

func addShapingFlags(flags *pflag.FlagSet, s *convert.Shaping) {
	addStepFlags(flags, s)
	flags.StringArrayVar(&s.Pad, "pad", nil, "`GLOB=N` stores those lists as arrays of N items, with a mask")
	flags.StringArrayVar(&s.Fill, "fill", nil, "put `[GLOB=]VALUE` in the gaps that --pad and --missing fill leave (default: NaN for floats, else 0)")
	addSetFlag(flags, s)
}

func addSetFlag(flags *pflag.FlagSet, s *convert.Shaping) {
	flags.StringArrayVar(&s.Set, "set", nil, "add the constant product `NAME=VALUE`")
}

func addFormatFlags(flags *pflag.FlagSet, o *convert.Options) {
	flags.TextVar(&o.Store, "store", o.Store, "the `KIND` of output: hdf5, one file, or npy, a directory that numpy can memory-map")
	flags.TextVar(&o.Layout, "layout", o.Layout,
		"the `LAYOUT` in HDF5: columns (typed datasets), products (serialized rows), packed (those, compressed) or compound"+
			" (one table for each tree)")
	flags.StringArrayVar(&o.Compounds, "compound", nil, "`NAME=GLOB` stores only those products as a table, beside the other columns")
	flags.StringVar((*string)(&o.Serializer), "serializer", "",
		"the `FORMAT` of serialized rows: msgpack (the default), or root, as TBufferFile writes")
	flags.Var(compressFlag(&o.Compression), "compress", "deflate[:LEVEL] (h5py's gzip), none, or, for readers with hdf5plugin, zstd[:LEVEL] or lz4")
	flags.StringArrayVar(&o.Lossy, "lossy", nil,
		"give up precision: `GLOB=LOSS`, with bits:N, zfp:accuracy=E, zfp:precision=N, zfp:rate=R or zfp:reversible")
	flags.BoolVar(&o.AtRoot, "at-root", false, "also link the event tree's datasets in the root group, where salt and weaver look")
	flags.Var(sizeFlag(&o.Chunk, 1, 1<<30), "chunk", "size of a chunk before compression (default: up to 128 KiB, as --memory allows)")
}

func chooseOutput(command *cobra.Command, output string, inputs []string, store convert.Store) (string, error) {
	switch last := inputs[len(inputs)-1]; {
	case store == convert.TTree:
		return "", usageError(command, "export writes ROOT files")
	case store == convert.HDF5 && endsIn(output, npyEndings):
		return "", usageError(command, "-o %s needs --store npy", remote.Redact(output))
	case output != "" && store == convert.NPY:
		return output, checkOutputName(command, output, npyEndings)
	case output != "":
		return output, checkOutputName(command, output, hdf5Endings)
	case last == "-":
		return "", usageError(command, "standard input needs -o to name the output")
	case len(inputs) == 1:
		return convert.DefaultOutput(last, store), nil
	case endsIn(last, outputEndings):
		return "", usageError(command, "the output needs -o before it, as in -o %s", remote.Redact(last))
	}
	return "", usageError(command, "several inputs need -o to name their output")
}

func conversionHeadline(s *convert.Summary, elapsed time.Duration, verified bool) string {
	if s.FinishedBefore {
		return s.Output + " was finished already"
	}
	line := fmt.Sprintf("%s (%s) -> %s (%s) in %.2f s", inputsOf(s), size(s.InputBytes), s.Output, size(s.OutputBytes), elapsed.Seconds())
	if s.Resumed {
		line += ", resumed"
	}
	if verified {
		line += ", verified"
	}
	return line
}
