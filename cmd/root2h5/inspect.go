package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/spelling"
)

func listCommand() *cobra.Command {
	var selection convert.Selection
	var asJSON bool
	command := &cobra.Command{
		Use:     "ls FILE",
		Short:   "List the trees, products, types and sizes in a ROOT file or a conversion",
		Long:    "List the trees, products, types and sizes in a ROOT file or a conversion.\n" + selectionHelp,
		Example: "  root2h5 ls run7.root --keep 'Muon_*'",
		Args:    oneFile("--keep chooses products in it"),
		RunE: func(command *cobra.Command, args []string) error {
			listing, err := convert.List(command.Context(), args[0], selection)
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
	command.Flags().SortFlags = false
	addSelectionFlags(command.Flags(), &selection)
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

func printListing(w io.Writer, l *convert.Listing) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	format := l.Format
	if l.Layout != "" {
		format += ", " + l.Layout + " layout"
	}
	fmt.Fprintf(table, "%s: %s, %s\n", spelling.Escape(l.File), format, size(l.Bytes))
	for _, tree := range l.Trees {
		fmt.Fprintf(table, "%s: %s, %s\n", spelling.Escape(tree.Path), count(tree.Entries, "event"), count(len(tree.Products), "product"))
		for _, p := range tree.Products {
			note := ""
			if p.Entries != tree.Entries {
				note = " (" + count(p.Entries, "event") + ")"
			}
			if len(p.Opaque) > 0 {
				note += " (opaque)"
			}
			fmt.Fprintf(table, "  %s\t%7s\t%s%s\n", spelling.Escape(p.Name), size(p.Stored), spelling.Escape(p.Class), note)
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

func dumpCommand() *cobra.Command {
	var selection convert.Selection
	command := &cobra.Command{
		Use:     "dump FILE",
		Short:   "Print events of a ROOT file or a conversion as JSON lines",
		Long:    "Print events of a ROOT file or a conversion as JSON lines: those of the event tree,\nor whatever --tree names.\n" + selectionHelp,
		Example: "  root2h5 dump run7.h5 --keep 'event,Muon_pt' --entries :3",
		Args:    oneFile("--keep chooses products in it"),
		RunE: func(command *cobra.Command, args []string) error {
			return convert.Dump(command.Context(), command.OutOrStdout(), args[0], selection)
		},
	}
	command.Flags().SortFlags = false
	addSelectionFlags(command.Flags(), &selection)
	return command
}
