package layout

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"slices"

	"example.org/root2h5/schema"
)

// formatVersion rises when a file could be misread by the releases before it.
const formatVersion = 1

// catalog is what a file says about itself.
type catalog struct {
	Layout     string        `json:"layout"`
	Serializer string        `json:"serializer,omitempty"`
	Trees      []treeEntry   `json:"trees"`
	Objects    []objectEntry `json:"objects,omitempty"`
}

type treeEntry struct {
	// Group is the absolute path of the tree's group.
	Group  string       `json:"group"`
	Schema *schema.Tree `json:"schema"`
	// Datasets has one entry for each of the plan's arrays.
	Datasets []datasetEntry `json:"datasets"`
}

type datasetEntry struct {
	Path string `json:"path"`
	Rows int64  `json:"rows"`
	// BlockRows is the rows that one checksum covers.
	BlockRows int64 `json:"block_rows"`
	// FirstChecksum is where the dataset's checksums start among those of its tree.
	FirstChecksum int64 `json:"first_checksum"`
	// Bytes is the size of all the variable-length rows.
	Bytes int64 `json:"bytes,omitempty"`
}

// schemas returns where the catalog holds each of its schemas, by the path of what it describes.
func (c catalog) schemas() iter.Seq2[string, **schema.Tree] {
	return func(yield func(string, **schema.Tree) bool) {
		for i := range c.Trees {
			if !yield(c.Trees[i].Group, &c.Trees[i].Schema) {
				return
			}
		}
		for i := range c.Objects {
			if !yield(c.Objects[i].Link, &c.Objects[i].Schema) {
				return
			}
		}
	}
}

func (c catalog) encode() ([]byte, error) {
	c.Trees, c.Objects = append([]treeEntry{}, c.Trees...), slices.Clone(c.Objects)
	for _, s := range c.schemas() {
		// JSON holds only Unicode, and names hold any bytes.
		*s = mapText(*s, func(s string) string { return percentEncode(s, func(r rune) bool { return r == '%' }) })
	}
	return json.Marshal(c)
}

func decodeCatalog(data []byte) (c catalog, err error) {
	if err := json.Unmarshal(data, &c); err != nil {
		return c, err
	}
	for path, s := range c.schemas() {
		if *s, err = decodeSchema(*s); err != nil {
			return c, fmt.Errorf("%q: %w", path, err)
		}
	}
	for _, tree := range c.Trees {
		for _, d := range tree.Datasets {
			if d.Rows < 0 || d.BlockRows < 1 || d.FirstChecksum < 0 || d.Bytes < 0 {
				return c, fmt.Errorf("%q: dataset %q has an impossible count", tree.Group, d.Path)
			}
		}
	}
	for _, object := range c.Objects {
		if len(object.Schema.Products) != 1 {
			return c, fmt.Errorf("%q: an object has one value", object.Link)
		}
	}
	return c, nil
}

// decodeSchema checks a schema that came from JSON, and restores its text.
func decodeSchema(encoded *schema.Tree) (tree *schema.Tree, err error) {
	if encoded == nil {
		return nil, errors.New("no schema")
	}
	tree = mapText(encoded, func(s string) string {
		plain, invalid := url.PathUnescape(s)
		err = cmp.Or(err, invalid)
		return plain
	})
	return tree, cmp.Or(err, tree.Validate())
}

// layout returns the catalog's layout, if it is one that this release knows.
func (c catalog) layout() (layout Layout, err error) {
	if layout.UnmarshalText([]byte(c.Layout)) != nil {
		return 0, needsNewer("the layout %q", c.Layout)
	}
	if layout == Products && c.Serializer != serializerName {
		return 0, needsNewer("the serializer %q", c.Serializer)
	}
	return layout, nil
}

func needsNewer(format string, args ...any) error {
	return fmt.Errorf("the file has %s, which needs a newer root2h5: %w", fmt.Sprintf(format, args...), errors.ErrUnsupported)
}

// mapText returns a copy of a tree in which each string has been through f.
func mapText(tree *schema.Tree, f func(string) string) *schema.Tree {
	t := *tree
	t.Path, t.Title, t.Products = slices.Clone(t.Path), f(t.Title), slices.Clone(t.Products)
	for i := range t.Path {
		t.Path[i] = f(t.Path[i])
	}
	for i := range t.Products {
		p := &t.Products[i]
		p.Name, p.Title, p.Class, p.Counter, p.Type = f(p.Name), f(p.Title), f(p.Class), f(p.Counter), mapTypeText(p.Type, f)
	}
	return &t
}

func mapTypeText(original *schema.Type, f func(string) string) *schema.Type {
	if original == nil {
		return nil
	}
	t := *original
	t.Class, t.Reason, t.Elem, t.Fields = f(t.Class), f(t.Reason), mapTypeText(t.Elem, f), slices.Clone(t.Fields)
	for i := range t.Fields {
		field := &t.Fields[i]
		field.Name, field.Type = f(field.Name), mapTypeText(field.Type, f)
	}
	return &t
}
