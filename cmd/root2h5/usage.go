package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/spelling"
)

// The endings by which an argument looks like a file of some kind.
var (
	rootEndings    = []string{".root"}
	hdf5Endings    = []string{".h5", ".hdf5"}
	npyEndings     = []string{".npy"}
	outputEndings  = slices.Concat(hdf5Endings, npyEndings)
	pictureEndings = []string{".png", ".svg", ".pdf"}
	// formatEndings all promise a format.
	formatEndings = slices.Concat(rootEndings, outputEndings, pictureEndings, strings.Fields(
		".parquet .pq .arrow .arrows .feather .ipc .orc .avro .csv .tsv .txt .json .jsonl .xml .yaml .xlsx .npz .pkl .pickle "+
			".pt .tfrecord .zarr .fits .sqlite .db .lhe .hepmc .gz .xz .zst .bz2 .zip .tar .tgz"))
)

func endsIn(name string, endings []string) bool {
	return slices.Contains(endings, strings.ToLower(filepath.Ext(filepath.Clean(name))))
}

// printUsage is cobra's, with the flags wrapped and one line of usage. A template of our own could do that, but
// text/template makes the linker keep every method, which adds a third to the program.
func printUsage(command *cobra.Command) error {
	const width = 100
	out := command.OutOrStderr()
	usage := new(strings.Builder)
	command.SetOut(usage)
	err := new(cobra.Command).UsageFunc()(command)
	command.SetOut(out)
	flags := command.LocalFlags()
	_, _ = strings.NewReplacer(
		flags.FlagUsages(), flags.FlagUsagesWrapped(width), "\n  "+command.CommandPath()+" [command]\n", "\n",
	).WriteString(out, usage.String())
	return err
}

func usageError(command *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%s; see %s --help", fmt.Sprintf(format, args...), command.CommandPath())
}

// noCommand refuses a first argument that is not a command.
func noCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	given := remote.Redact(args[0])
	if endsIn(given, rootEndings) {
		return usageError(root, "a command comes first, as in root2h5 convert %s", given)
	}
	root.SuggestionsMinimumDistance = 2
	if similar := root.SuggestionsFor(given); len(similar) > 0 {
		return fmt.Errorf("there is no command %q; did you mean %s?", given, strings.Join(similar, " or "))
	}
	return usageError(root, "there is no command %q", given)
}

// flagError suggests a flag in place of one that does not exist.
func flagError(command *cobra.Command, err error) error {
	if mistake, ok := errors.AsType[recipeError](err); ok {
		return mistake.error
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		given := cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName())
		if similar := spelling.Suggest(given, names); len(similar) > 0 && len(given) > 1 {
			return fmt.Errorf("%w; did you mean --%s?", err, similar[0])
		}
	}
	return usageError(command, "%v", err)
}

func oneFile(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageError(command, "%s takes one file, and got %d", command.Name(), len(args))
	}
	return nil
}

// checkOutputName refuses a name that is surely a slip, such as the first file of a glob after -o, or that promises
// another format than the one with these endings.
func checkOutputName(command *cobra.Command, output string, endings []string) error {
	switch {
	case output == "-":
		return usageError(command, "%s writes a file, and not to standard output", command.Name())
	case endsIn(output, formatEndings) && !endsIn(output, endings):
		return usageError(command, "-o %s: %s does not write %s files", remote.Redact(output), command.Name(), filepath.Ext(output))
	}
	return nil
}

// offer gives shell completion the values of a flag.
func offer(command *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}
