package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/internal/tool/inspect"
	"example.org/root2h5/internal/tool/table"
	"example.org/root2h5/schema"
)

func listCommand() *cobra.Command {
	var q query
	var asJSON bool
	command := &cobra.Command{
		Use:   "ls INPUT...",
		Short: "List the trees, products, types and sizes in ROOT files or conversions",
		Long: `List the trees, products, types and sizes in ROOT files or conversions, as one
conversion of them with the same flags would have them.
` + selectionHelp,
		Example: "  root2h5 ls run7.root --keep 'Muon_*'",
		RunE: func(command *cobra.Command, args []string) error {
			inputs, err := q.inputs(command, args)
			if err != nil {
				return err
			}
			listing, err := inspect.List(command.Context(), inputs, q.reading(), q.limits())
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(command.OutOrStdout(), listing)
			}
			return printListing(command.OutOrStdout(), listing)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with titles and the members of every type")
	q.addFlags(command)
	return command
}

func printJSON(w io.Writer, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, spelling.EscapeJSON(text.String()))
	return err
}

func printListing(w io.Writer, l *inspect.Listing) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	format := l.Format
	if l.Layout != "" {
		format += ", " + l.Layout + " layout"
	}
	fmt.Fprintf(table, "%s: %s, %s%s\n", spelling.Escape(l.File), format, size(l.Bytes), attributesNote(l.Attributes))
	for _, tree := range l.Trees {
		fmt.Fprintf(table, "%s: %s, %s%s\n",
			spelling.Escape(tree.Path), count(tree.Entries, "event"), count(len(tree.Products), "product"), attributesNote(tree.Attributes))
		for _, p := range tree.Products {
			note := ""
			if p.Entries != tree.Entries {
				note = " (" + count(p.Entries, "event") + ")"
			}
			if len(p.Opaque) > 0 {
				note += " (opaque)"
			}
			note += attributesNote(p.Attributes)
			fmt.Fprintf(table, "  %s\t%7s\t%s\t%s%s\n", spelling.Escape(p.Name), size(p.Stored), abridged(p.Type, 40), spelling.Escape(p.Class), note)
		}
	}
	for _, object := range l.Objects {
		fmt.Fprintf(table, "%s: %s\n", spelling.Escape(object.Path), spelling.Escape(object.Class))
	}
	for _, key := range l.Skipped {
		fmt.Fprintf(table, "%s: %s (%s)\n", spelling.Escape(key.Path), spelling.Escape(key.Class), spelling.Escape(key.Reason))
	}
	return table.Flush()
}

// attributesNote returns attributes as they follow what they describe, as in " (units: GeV)".
func attributesNote(attributes schema.Attributes) string {
	if len(attributes) == 0 {
		return ""
	}
	var items []string
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		items = append(items, spelling.Escape(name)+": "+abridged(fmt.Sprint(attributes[name]), 60))
	}
	return " (" + strings.Join(items, ", ") + ")"
}

// abridged cuts short the type of a large class, or a long attribute. ls --json has all of it.
func abridged(text string, longest int) string {
	if runes := []rune(spelling.Escape(text)); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return spelling.Escape(text)
}

func dumpCommand() *cobra.Command {
	var q query
	var format string
	var singlePass bool
	command := &cobra.Command{
		Use:   "dump INPUT...",
		Short: "Print events of ROOT files or conversions as JSON lines, or as an Arrow stream",
		Long: `Print events of ROOT files or conversions as JSON lines: those of the event tree,
or whatever --tree names. With --format arrow, write one tree as an Arrow IPC
stream, for pyarrow, pandas, Polars or DuckDB.
` + selectionHelp,
		Example: `  root2h5 dump run7.h5 --keep 'event,Muon_pt' --entries :3
  root2h5 dump directory/ --cut 'run == 1 && event == 42'
  root2h5 dump run7.root --format arrow >run7.arrows`,
		RunE: func(command *cobra.Command, args []string) error {
			out := command.OutOrStdout()
			switch {
			case format != "json" && format != "arrow":
				return usageError(command, "--format is json or arrow, not %q", format)
			case format == "json" && singlePass:
				return usageError(command, "--single-pass needs --format arrow")
			case format == "arrow" && isTerminal(out):
				return usageError(command, "an Arrow stream is not text, so send it to a file or a pipe")
			}
			inputs, err := q.inputs(command, args)
			if err != nil {
				return err
			}
			if format == "arrow" {
				return table.WriteArrow(command.Context(), out, inputs, table.Options{Reading: q.reading(), Resources: q.limits()}, singlePass)
			}
			return inspect.Dump(command.Context(), out, inputs, q.reading(), q.limits())
		},
	}
	command.Flags().StringVar(&format, "format", "json", "the `FORMAT` to write: json or arrow")
	command.Flags().BoolVar(&singlePass, "single-pass", false,
		"for arrow: read ROOT files once, not twice, and exit with status 3 if a later entry needs another type than the first did")
	offer(command, "format", "json", "arrow")
	q.addFlags(command)
	return command
}
