// Command root2h5 converts ROOT files to HDF5, and proves that nothing changed.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/internal/tool/table"
)

// Exit codes, as diff and cmp have them.
const (
	exitDifferent = 1
	exitTrouble   = 2
)

// exitTypesChanged tells the caller of dump --single-pass to start over without that flag.
const exitTypesChanged = 3

func main() {
	ctx := watchSignals()
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	if cause, ok := errors.AsType[interruption](context.Cause(ctx)); ok && code != 0 {
		cause.die()
	}
	os.Exit(code)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	ctx, removeSpool := input.WithSpool(ctx, root.InOrStdin())
	defer removeSpool()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.As(err, new(afterCommit)):
		fmt.Fprintln(stderr, "root2h5: the output is complete, but its summary is not:", spelling.Escape(err.Error()))
		return 0
	case ctx.Err() != nil:
		_, canResume := errors.AsType[convert.ResumableError](err)
		err = errors.New("interrupted")
		if canResume {
			err = convert.ResumableError{Err: err}
		}
	}
	fmt.Fprintln(stderr, "root2h5:", spelling.Escape(withFlags(remote.RedactArguments(err.Error(), args))))
	if errors.Is(err, convert.ErrDifferent) {
		return exitDifferent
	}
	if errors.Is(err, table.ErrTypesChanged) {
		return exitTypesChanged
	}
	return exitTrouble
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "root2h5 COMMAND",
		Short: "Convert ROOT files to HDF5, and prove that nothing changed",
		Example: `  root2h5 convert run7.root
  root2h5 verify run7.root run7.h5`,
		Args:          noCommand,
		RunE:          func(command *cobra.Command, _ []string) error { return command.Help() },
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,

		DisableFlagsInUseLine: true,
	}
	root.AddCommand(
		convertCommand(), verifyCommand(), listCommand(), dumpCommand(), statsCommand(), plotCommand(), exportCommand(), tuneCommand(),
		provenanceCommand(),
	)
	addTimeoutFlag(root)
	root.SetFlagErrorFunc(flagError)
	root.SetUsageFunc(printUsage)
	return root
}

// version is what the Go tool found of the checkout or module.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "unknown"
}
