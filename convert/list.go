package convert

import (
	"context"

	"example.org/root2h5/events"
)

// Listing is the contents of a ROOT file or of a conversion.
type Listing struct {
	File string `json:"file"`
	// Format is "ROOT", "HDF5" or "npy". Layout is set for the last two.
	Format  string         `json:"format"`
	Layout  string         `json:"layout,omitempty"`
	Bytes   int64          `json:"bytes"`
	Trees   []ListedTree   `json:"trees"`
	Objects []ListedObject `json:"objects"`
	// Skipped are the other keys of a ROOT file.
	Skipped []SkippedKey `json:"other_keys,omitempty"`
}

// ListedTree is one tree of a Listing.
type ListedTree struct {
	Path     string          `json:"path"`
	Title    string          `json:"title"`
	Entries  int64           `json:"entries"`
	Products []ListedProduct `json:"products"`
}

// ListedProduct is one product of a ListedTree.
type ListedProduct struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Type is the shape of the values, and Class the C++ type.
	Type    string `json:"type"`
	Class   string `json:"cpp_type"`
	Entries int64  `json:"entries"`
	// Stored is the size in the file, and Bytes the size uncompressed.
	Stored int64         `json:"stored_bytes"`
	Bytes  int64         `json:"bytes"`
	Opaque []OpaqueValue `json:"opaque,omitempty"`
}

// ListedObject is a histogram, parameter or text.
type ListedObject struct {
	Path  string `json:"path"`
	Class string `json:"cpp_type"`
	Title string `json:"title"`
}

// List describes the selected part of a file. Of a ROOT file's data, it reads only the first entries of branches
// that hold objects, whose types may depend on them.
func List(ctx context.Context, name string, s Selection) (*Listing, error) {
	in, c, err := s.open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	l := &Listing{
		File: in.name, Format: "ROOT", Bytes: in.size, Trees: []ListedTree{}, Objects: []ListedObject{}, Skipped: c.skipped,
	}
	if in.stored != nil {
		l.Format = in.stored.format
		l.Layout = in.stored.layout.String()
	}
	for _, t := range c.trees {
		if err := t.settle(ctx, Resources{}); err != nil {
			return nil, err
		}
		l.Trees = append(l.Trees, listTree(t))
	}
	if in.stored != nil {
		for _, o := range c.objects {
			l.Objects = append(l.Objects, ListedObject{pathOf(o.Path), o.Class, o.Title})
		}
		return l, nil
	}
	// Only its value shows whether an object can be converted, and what is attached to it.
	skipped, err := in.eachObject(ctx, c.objects, Resources{}, func(o *events.Object) error {
		l.Objects = append(l.Objects, ListedObject{pathOf(o.Path), o.Class, o.Title})
		return nil
	})
	l.Skipped = append(l.Skipped, skipped...)
	return l, in.conclude(err)
}

func listTree(t *tree) ListedTree {
	source := t.source()
	s := source.Schema()
	listed := ListedTree{Path: t.path(), Title: s.Title, Entries: s.Entries, Products: []ListedProduct{}}
	for i, p := range s.Products {
		product := ListedProduct{
			Name: p.Name, Title: p.Title, Type: p.Type.String(), Class: p.Class, Entries: p.Entries, Opaque: opaqueValues(p),
		}
		for _, stream := range source.Streams(i) {
			for _, segment := range stream {
				product.Stored = product.Stored + segment.Stored
				product.Bytes = product.Bytes + segment.Bytes
			}
		}
		listed.Products = append(listed.Products, product)
	}
	return listed
}
