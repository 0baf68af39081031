// Package inspect ends a dataset in a description: [List] gives its trees and products, and [Dump] prints its events.
package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/schema"
)

// Listing is the contents of some inputs, as one conversion of them would have it.
type Listing struct {
	// File is the name of the input, or says how many there are. Files then names them.
	File  string   `json:"file"`
	Files []string `json:"files,omitempty"`
	// Format is "ROOT", "Arrow", "HDF5" or "npy", or several of those. Layout is set for the last two.
	Format  string   `json:"format"`
	Layout  string   `json:"layout,omitempty"`
	Bytes   int64    `json:"bytes"`
	Trees   []Tree   `json:"trees"`
	Objects []Object `json:"objects"`
	// Skipped are the other keys of a ROOT file.
	Skipped []input.SkippedKey `json:"other_keys,omitempty"`
	// Attributes are those of the whole file.
	Attributes schema.Attributes `json:"attributes,omitempty"`
}

// Tree is one tree of a Listing.
type Tree struct {
	Path     string    `json:"path"`
	Title    string    `json:"title"`
	Entries  int64     `json:"entries"`
	Products []Product `json:"products"`

	Attributes schema.Attributes `json:"attributes,omitempty"`
}

// Product is one product of a Tree.
type Product struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Type is the shape of the values, and Class the C++ type.
	Type    string `json:"type"`
	Class   string `json:"cpp_type"`
	Entries int64  `json:"entries"`
	// Stored is the size in the inputs, and Bytes the size uncompressed.
	Stored int64         `json:"stored_bytes"`
	Bytes  int64         `json:"bytes"`
	Opaque []OpaqueValue `json:"opaque,omitempty"`

	Attributes schema.Attributes `json:"attributes,omitempty"`
}

// OpaqueValue is a product, or a member of one, that is kept as raw bytes.
type OpaqueValue struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Object is a histogram, parameter or text.
type Object struct {
	Path  string `json:"path"`
	Class string `json:"cpp_type"`
	Title string `json:"title"`
}

// List describes the selected part of some inputs. Of a ROOT file's events, it reads only what a cut or padding needs,
// and the first entries of branches that hold objects, whose types may depend on them.
func List(ctx context.Context, inputs []string, reading record.Reading, resources job.Resources) (*Listing, error) {
	d, err := dataset.Describe(ctx, inputs, reading, dataset.Options{Resources: resources})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	l := &Listing{Trees: []Tree{}, Objects: []Object{}, Attributes: d.Attributes}
	for _, t := range d.Trees {
		listed, err := listTree(ctx, t)
		if err != nil {
			return nil, err
		}
		l.Trees = append(l.Trees, listed)
	}
	if err := l.addObjects(ctx, d); err != nil {
		return nil, err
	}
	l.describeInputs(d.Runs[0].Sources)
	return l, d.CheckInputs()
}

func listTree(ctx context.Context, t *dataset.Tree) (Tree, error) {
	s := t.Schema()
	listed := Tree{Path: t.Path(), Title: s.Title, Entries: s.Entries, Products: make([]Product, len(s.Products)), Attributes: s.Attributes}
	for i, p := range s.Products {
		listed.Products[i] = Product{Name: p.Name, Title: p.Title, Type: p.Type.String(), Class: p.Class, Entries: p.Entries, Attributes: p.Attributes}
		for path, reason := range dataset.OpaqueValues(p) {
			listed.Products[i].Opaque = append(listed.Products[i].Opaque, OpaqueValue{path, reason})
		}
	}
	err := t.DescribeEachLink(ctx, func(link events.Source) {
		for i := range listed.Products {
			for _, segment := range slices.Concat(link.Streams(i)...) {
				listed.Products[i].Stored += segment.Stored
				listed.Products[i].Bytes += segment.Bytes
			}
		}
	})
	return listed, err
}

func (l *Listing) addObjects(ctx context.Context, d *dataset.Dataset) error {
	if !slices.ContainsFunc(d.Runs[0].Sources, func(s *record.Source) bool { return s.Store == "" }) {
		for _, o := range d.Objects {
			l.Objects = append(l.Objects, Object{input.JoinPath(o.Path), o.Class, o.Title})
		}
		return nil
	}
	// In a ROOT file, only its value shows whether an object can be converted, and what is attached to it.
	return d.EachObject(ctx, func(o *events.Object) error {
		l.Objects = append(l.Objects, Object{input.JoinPath(o.Path), o.Class, o.Title})
		return nil
	})
}

func (l *Listing) describeInputs(sources []*record.Source) {
	l.File = sources[0].Name
	if len(sources) > 1 {
		l.File = fmt.Sprint(len(sources), " files")
		l.Files = job.Map(sources, func(s *record.Source) string { return s.Name })
	}
	var formats, layouts []string
	var all record.Source
	for _, s := range sources {
		l.Bytes += s.Size
		all.Skip(s.Skipped)
		if s.Store == "" {
			formats = append(formats, "ROOT")
		} else {
			formats = append(formats, s.Store)
		}
		if s.Layout != "" {
			layouts = append(layouts, s.Layout)
		}
	}
	l.Format = strings.Join(job.Union(formats), " and ")
	l.Layout = strings.Join(job.Union(layouts), " and ")
	l.Skipped = all.Skipped
}
