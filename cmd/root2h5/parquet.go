package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/tool/table"
)

var parquetEndings = []string{".parquet", ".pq"}

// exportParquet is the command export for an output with one of parquetEndings.
func exportParquet(command *cobra.Command, args []string, list, output string, o convert.Options) error {
	for _, flag := range []string{"verify", "flat", "skip-bad-files"} {
		if command.Flags().Changed(flag) {
			return usageError(command, "--%s is for ROOT files, and not for Parquet", flag)
		}
	}
	file := table.ParquetFile{Name: output, Replace: o.Force}
	if command.Flags().Changed("compress") {
		codec, level, hasLevel := strings.Cut(command.Flag("compress").Value.String(), ":")
		file.Compression = codec
		file.Level, _ = strconv.Atoi(level)
		if hasLevel && file.Level < 1 {
			return usageError(command, "--compress: %q is not a level", level)
		}
	}
	q := query{list: list, selection: o.Selection, shaping: o.Shaping, missing: o.Missing, resources: o.Resources}
	inputs, err := q.inputs(command, args)
	if err != nil {
		return err
	}
	s, err := table.WriteParquet(command.Context(), file, inputs, table.Options{Reading: q.reading(), Resources: q.limits()})
	if err != nil {
		return err
	}
	headline := fmt.Sprintf("%s -> %s (%s)", inputsOf(s), s.Output, size(s.OutputBytes))
	return reportCommitted(func() error { return printSummary(command.OutOrStdout(), s, headline) })
}
