package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.org/root2h5/convert"
)

func listCommand() *cobra.Command {
	var selection convert.Selection
	var asJSON bool
	command := &cobra.Command{
		Use:     "ls FILE",
		Short:   "List the trees, products, types and sizes in a ROOT file or a conversion",
		Long:    "List the trees, products, types and sizes in a ROOT file or a conversion.\n" + selectionHelp,
		Example: "  root2h5 ls run7.root --keep 'Muon_*'",
		Args:    oneFile,
		RunE: func(command *cobra.Command, args []string) error {
			listing, err := convert.List(command.Context(), args[0], selection)
			if err != nil {
				return err
			}
			if !asJSON {
				return printListing(command.OutOrStdout(), listing)
			}
			encoder := json.NewEncoder(command.OutOrStdout())
			encoder.SetEscapeHTML(false)
			encoder.SetIndent("", "  ")
			return encoder.Encode(listing)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with titles and the members of every type")
	addSelectionFlags(command.Flags(), &selection)
	return command
}

func printListing(w io.Writer, l *convert.Listing) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	format := l.Format
	if l.Layout != "" {
		format += ", " + l.Layout + " layout"
	}
	fmt.Fprintf(table, "%s: %s, %s\n", printable(l.File), format, size(l.Bytes))
	for _, tree := range l.Trees {
		fmt.Fprintf(table, "%s: %s, %s\n", printable(tree.Path), count(tree.Entries, "event"), count(len(tree.Products), "product"))
		for _, p := range tree.Products {
			note := ""
			if p.Entries != tree.Entries {
				note = " (" + count(p.Entries, "event") + ")"
			}
			if len(p.Opaque) > 0 {
				note += " (opaque)"
			}
			fmt.Fprintf(table, "  %s\t%7s\t%s%s\n", printable(p.Name), size(p.Stored), printable(p.Class), note)
		}
	}
	for _, object := range l.Objects {
		fmt.Fprintf(table, "%s: %s\n", printable(object.Path), printable(object.Class))
	}
	for _, key := range l.Skipped {
		fmt.Fprintf(table, "%s: %s (%s)\n", printable(key.Path), printable(key.Class), printable(key.Reason))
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
		Args:    oneFile,
		RunE: func(command *cobra.Command, args []string) error {
			return convert.Dump(command.Context(), command.OutOrStdout(), args[0], selection)
		},
	}
	addSelectionFlags(command.Flags(), &selection)
	return command
}
