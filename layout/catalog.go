package layout

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"example.org/root2h5/schema"
)

// formatVersion rises when a file could be misread by the releases before it.
const formatVersion = 1

// catalog is what a file says about itself.
type catalog struct {
	Layout     string      `json:"layout"`
	Serializer string      `json:"serializer,omitempty"`
	Trees      []treeEntry `json:"trees"`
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

func (c catalog) encode() ([]byte, error) {
	c.Trees = append([]treeEntry{}, c.Trees...)
	for i := range c.Trees {
		// JSON holds only Unicode, and names hold any bytes.
		c.Trees[i].Schema = mapText(c.Trees[i].Schema, func(s string) string {
			return percentEncode(s, func(r rune) bool { return r == '%' })
		})
	}
	return json.Marshal(c)
}

func decodeCatalog(data []byte) (c catalog, err error) {
	if err := json.Unmarshal(data, &c); err != nil {
		return c, err
	}
	for i := range c.Trees {
		if err := c.Trees[i].decode(); err != nil {
			return c, fmt.Errorf("tree %q: %w", c.Trees[i].Group, err)
		}
	}
	return c, nil
}

// decode checks an entry that came from JSON, and restores its text.
func (e *treeEntry) decode() (err error) {
	if e.Schema == nil {
		return errors.New("no schema")
	}
	e.Schema = mapText(e.Schema, func(s string) string {
		plain, invalid := url.PathUnescape(s)
		err = cmp.Or(err, invalid)
		return plain
	})
	for _, d := range e.Datasets {
		if d.Rows < 0 || d.BlockRows < 1 || d.FirstChecksum < 0 || d.Bytes < 0 {
			return fmt.Errorf("dataset %q has an impossible count", d.Path)
		}
	}
	return cmp.Or(err, e.Schema.Validate())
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
