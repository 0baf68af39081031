package main

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/internal/tool/provenance"
)

func provenanceCommand() *cobra.Command {
	var label string
	var asJSON bool
	command := &cobra.Command{
		Use:   "provenance FILE",
		Short: "Say which module, process and release made each product of a CMS file",
		Long: `Say which module, process and release made each product of a CMS EDM file, or of
a conversion of such files. With --config, print the parameters of one module.`,
		Example: `  root2h5 provenance miniaod.root
  root2h5 provenance miniaod.h5 --config slimmedJets`,
		Args: func(command *cobra.Command, args []string) error {
			switch hasLabel := command.Flags().Changed("config"); {
			case len(args) != 1:
				return usageError(command, "provenance takes one file")
			case hasLabel && label == "":
				return usageError(command, "--config takes the label of a module")
			case hasLabel && asJSON:
				return usageError(command, "--json is for the list of products, and not for --config")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			out := command.OutOrStdout()
			if label != "" {
				text, err := provenance.Configuration(command.Context(), args[0], label)
				if err != nil {
					return err
				}
				_, err = io.WriteString(out, text)
				return err
			}
			products, err := provenance.Products(command.Context(), args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(out, append([]provenance.Product{}, products...))
			}
			return printProvenance(out, products)
		},
	}
	command.Flags().StringVar(&label, "config", "", "print the parameters of the module with this `LABEL`, or LABEL:PROCESS")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with each product's class and instance")
	return command
}

func printProvenance(w io.Writer, products []provenance.Product) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, p := range products {
		if i == 0 || p.Tree != products[i-1].Tree {
			fmt.Fprintf(table, "%s:\n  MODULE\tLABEL\tPROCESS\tRELEASE\tPRODUCT\n", p.Tree)
		}
		fmt.Fprint(table, "  ")
		for _, cell := range []string{p.Module, p.Label, p.Process, p.Release} {
			fmt.Fprint(table, spelling.Escape(cmp.Or(cell, "?")), "\t")
		}
		fmt.Fprintln(table, spelling.Escape(p.Name))
	}
	return table.Flush()
}
