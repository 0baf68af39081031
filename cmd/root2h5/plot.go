package main

import (
	"errors"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.org/root2h5/internal/job/filelist"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/tool/plot"
)

func plotCommand() *cobra.Command {
	var q query
	var options plot.Options
	command := &cobra.Command{
		Use:   "plot INPUT... PRODUCT... [-o OUT.png]",
		Short: "Draw histograms from ROOT files or conversions, in the terminal or as a picture",
		Long: `Draw histograms from ROOT files or conversions, in the terminal or as a picture.
Each PRODUCT gets a panel, with a histogram for each INPUT. It may also be a glob,
an expression as in --cut, or the path of a stored histogram. The files of a
directory, or of a glob in quotes, are counted together.
` + selectionHelp,
		Example: `  root2h5 plot run7.root nJet
  root2h5 plot signal.h5 background.h5 'Jet_pt[0]' MET_pt --cut 'nJet >= 2' --log -o jets.png`,
		RunE: func(command *cobra.Command, args []string) error {
			files, quantities := splitPlotArguments(args)
			if recipeOf(command).hasInputs() {
				files = nil
				quantities = args
			}
			if len(quantities) == 0 {
				return usageError(command, "plot takes a file and then a product")
			}
			if last := args[len(args)-1]; options.Output == "" && endsIn(last, pictureEndings) {
				return usageError(command, "the picture needs -o before it, as in -o %s", remote.Redact(last))
			}
			samples, err := listSamples(command, files)
			if err != nil {
				return err
			}
			limitProcess(q.resources)
			options.Reading = q.reading()
			options.Resources = q.limits()
			options.Columns = columnsOf(command.OutOrStdout())
			return plot.Plot(command.Context(), command.OutOrStdout(), samples, quantities, options)
		},
	}
	const mostBins = 100_000
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&options.Output, "output", "o", "", "the .png, .svg or .pdf `FILE` to write (default: draw in the terminal)")
	flags.BoolVar(&options.Force, "force", false, "replace the output if it exists")
	addStepFlags(flags, &q.shaping)
	addSetFlag(flags, &q.shaping)
	flags.StringVar(&options.Weight, "weight", "", "count each value with the weight `EXPR` of its event or item")
	flags.Var(countFlag(&options.Bins, mostBins), "bins", "the number of bins")
	flags.Var(&parsed{kind: "LOW:HIGH", parse: func(text string) (err error) {
		options.Range, err = parseRange(text)
		return err
	}}, "range", "the values to show (default: all but far outliers)")
	flags.BoolVar(&options.Log, "log", false, "show the counts on a logarithmic scale")
	flags.BoolVar(&options.Overlay, "overlay", false, "draw all products in one panel")
	addMissingFlag(command, &q.missing)
	addSelectionFlags(flags, &q.selection)
	addProcessFlags(flags, &q.resources)
	return command
}

// listSamples makes one sample of all the files of a directory or glob, or of a recipe.
func listSamples(command *cobra.Command, names []string) (samples []plot.Sample, err error) {
	if len(names) == 0 {
		inputs, _, err := listInputs(command, nil, "")
		return []plot.Sample{{Name: recipeOf(command).file.name, Inputs: inputs}}, err
	}
	for _, name := range names {
		inputs, _, err := filelist.Expand([]string{name})
		if err != nil {
			return nil, err
		}
		samples = append(samples, plot.Sample{Name: name, Inputs: inputs})
	}
	return samples, nil
}

// splitPlotArguments takes for a file the first argument, whatever is named like one, and any but the last that is one.
func splitPlotArguments(args []string) (files, quantities []string) {
	for i, arg := range args {
		info, err := os.Stat(arg)
		isNamedSo := remote.IsURL(arg) || endsIn(arg, rootEndings) || endsIn(arg, outputEndings) || strings.HasSuffix(arg, "/")
		if i == 0 || isNamedSo || err == nil && !info.IsDir() && i < len(args)-1 {
			files = append(files, arg)
		} else {
			quantities = append(quantities, arg)
		}
	}
	return files, quantities
}

func parseRange(text string) (*[2]float64, error) {
	from, to, _ := strings.Cut(strings.Replace(text, ",", ":", 1), ":")
	low, badLow := strconv.ParseFloat(from, 64)
	high, badHigh := strconv.ParseFloat(to, 64)
	if badLow != nil || badHigh != nil || low >= high || math.IsInf(high-low, 0) || math.IsNaN(high-low) {
		return nil, errors.New("want a range such as 0:200 or -2.5:2.5")
	}
	return &[2]float64{low, high}, nil
}

func columnsOf(w io.Writer) int {
	const usual, most = 80, 120
	if f, ok := w.(*os.File); ok {
		if columns, _, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 {
			return min(columns, most)
		}
	}
	return usual
}
