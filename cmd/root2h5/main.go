// Command root2h5 converts ROOT files to HDF5, and proves that nothing changed.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"example.org/root2h5/convert"
)

// Exit codes, as diff and cmp have them.
const (
	exitDifferent = 1
	exitTrouble   = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal does not wait for the cleaning up
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "root2h5",
		Short:         "Convert ROOT files to HDF5, and prove that nothing changed",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(convertCommand(), verifyCommand(), listCommand(), dumpCommand(), plotCommand(), exportCommand(), tuneCommand())
	root.SetFlagErrorFunc(usageError)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		_, canResume := errors.AsType[convert.ResumableError](err)
		if err = errors.New("interrupted"); canResume {
			err = convert.ResumableError{Err: err}
		}
	case command == root:
		err = errors.New(strings.Join(strings.Fields(err.Error()), " ")) // cobra suggests commands on several lines
	}
	fmt.Fprintln(stderr, "root2h5:", printable(err.Error()))
	if errors.Is(err, convert.ErrDifferent) {
		return exitDifferent
	}
	return exitTrouble
}

// version is what the Go tool found of the checkout or module.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "unknown"
}

func usageError(command *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
}

var oneFile = arguments(1, 1, "one file")

// arguments accepts from fewest to most arguments, and otherwise says what is wanted.
func arguments(fewest, most int, wanted string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < fewest || len(args) > most {
			return usageError(command, fmt.Errorf("%s takes %s, and got %d", command.Name(), wanted, len(args)))
		}
		return nil
	}
}
