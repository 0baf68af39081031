package main

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/job/filelist"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/mpi"
)

func addListFlag(flags *pflag.FlagSet, list *string) {
	flags.StringVar(list, "files-from", "", "take more inputs from the lines of `LIST`, or of standard input for -")
}

// listInputs returns the files that the arguments and the list name, of which there has to be one, and whatever
// else it found in directories.
func listInputs(command *cobra.Command, names []string, list string) (files, passedOver []string, err error) {
	if list != "" {
		listed, err := readList(command, list)
		if err != nil {
			return nil, nil, wholefile.About(remote.Redact(list), err)
		}
		names = append(names, listed...)
	}
	r := recipeOf(command)
	switch {
	case len(r.samples) > 0 && len(names) > 0:
		return nil, nil, usageError(command, "the samples of %s name all the inputs, so %s cannot be one", r.file.name, remote.Redact(names[0]))
	case len(r.samples) > 0:
		return r.listSamples()
	case len(names) == 0:
		names = r.files
	}
	if len(names) == 0 {
		return nil, nil, usageError(command, "%s takes at least one input", command.Name())
	}
	return filelist.Expand(names)
}

func readList(command *cobra.Command, name string) ([]string, error) {
	if name == "-" {
		return filelist.Read(command.InOrStdin())
	}
	return readListFile(name)
}

func readListFile(name string) ([]string, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return filelist.Read(f)
}

// runJob runs a job about an output within its resources, with a progress bar, as one rank if mpirun or srun has
// started several. Only rank 0 gets a summary.
func runJob(command *cobra.Command, output string, r *convert.Resources, job func() (*convert.Summary, error)) (*convert.Summary, error) {
	comm, err := mpi.Join(command.Context(), output, mpi.Options{})
	if err != nil {
		return nil, err
	}
	var summary *convert.Summary
	r.Comm = comm
	limitProcess(*r)
	if r.Ranks > 1 && comm.Size() > 1 {
		err = errors.New("--ranks is for one process, and this is one of several ranks already")
	} else {
		bar := newProgress(command, r)
		summary, err = job()
		bar.close()
	}
	closing := comm.Close(command.Context())
	if summary != nil && err == nil {
		return summary, nil // rank 0 has the result, whatever has become of the others since
	}
	return nil, cmp.Or(err, closing)
}
