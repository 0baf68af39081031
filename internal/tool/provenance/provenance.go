// Package provenance says which modules made the products of a CMS file or its conversion, and how they were configured.
package provenance

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/root/edm"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/internal/store/wholefile"
)

// Product says where one product comes from.
type Product = edm.Product

// Products returns the origin of each product in a file, which is given by path or URL.
func Products(ctx context.Context, name string) ([]Product, error) {
	return read(ctx, name, (*edm.File).Products)
}

// Configuration returns the parameters of the modules that have a label, as a CMSSW configuration would give them.
func Configuration(ctx context.Context, name, label string) (string, error) {
	all, err := read(ctx, name, func(f *edm.File) ([]edm.Configuration, error) { return f.Configurations(label) })
	var text strings.Builder
	for i, c := range all {
		if i > 0 {
			text.WriteString("\n")
		}
		fmt.Fprintf(&text, "# process %s, %s\n", spelling.Escape(c.Process), spelling.Escape(c.Release))
		writeParameter(&text, c.Parameter, "")
		text.WriteString("\n")
	}
	return text.String(), err
}

func read[T any](ctx context.Context, name string, from func(*edm.File) ([]T, error)) ([]T, error) {
	f, err := input.Open(ctx, name, input.Options{})
	if err != nil {
		return nil, err
	}
	defer f.Close()
	found, err := from(f.EDM)
	if errors.As(err, new(edm.Error)) {
		return nil, f.Explain(wholefile.About(f.Name, err))
	}
	return found, f.Explain(f.About(err))
}

const indentation = "    "

func writeParameter(text *strings.Builder, p edm.Parameter, indent string) {
	text.WriteString(spelling.Escape(p.Name) + " = cms.")
	if p.Untracked {
		text.WriteString("untracked.")
	}
	switch {
	case len(p.Sets) == 0:
		text.WriteString(p.Type + "(" + strings.Join(literals(p), ", ") + ")")
	case !p.IsList:
		writeSet(text, p.Sets[0], indent)
	default:
		text.WriteString("VPSet(\n")
		for _, set := range p.Sets {
			text.WriteString(indent + indentation + "cms.")
			writeSet(text, set, indent+indentation)
			text.WriteString(",\n")
		}
		text.WriteString(indent + ")")
	}
}

func writeSet(text *strings.Builder, set edm.ParameterSet, indent string) {
	if module := set.Text(edm.ModuleType); module == "" {
		text.WriteString("PSet(\n")
	} else {
		kind := set.Text(edm.ModuleKind)
		if kind == "" { // early releases do not say
			kind = "Module"
		}
		fmt.Fprintf(text, "%s(%q,\n", spelling.Escape(kind), module)
	}
	for _, p := range set {
		if p.Name == edm.ModuleType || p.Name == edm.ModuleKind || p.Name == edm.ModuleLabel {
			continue
		}
		text.WriteString(indent + indentation)
		writeParameter(text, p, indent+indentation)
		text.WriteString(",\n")
	}
	text.WriteString(indent + ")")
}

// literals returns the values of a parameter as Python spells them.
func literals(p edm.Parameter) (all []string) {
	for _, value := range p.Values {
		// A FileInPath also has a version before its path, and the place where the job found it after.
		if words := strings.Fields(value); p.Type == "FileInPath" && len(words) > 1 && words[0] == "V001" {
			value = words[1]
		}
		switch {
		case p.IsText:
			all = append(all, strconv.Quote(value))
		case value == "true":
			all = append(all, "True")
		case value == "false":
			all = append(all, "False")
		default:
			all = append(all, spelling.Escape(value))
		}
	}
	return all
}
