package layout

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/store/eventid"
	"example.org/root2h5/schema"
)

// formatVersion rises when a file could be misread by the releases before it.
const formatVersion = 1

// catalog is what a file says about itself.
type catalog struct {
	Layout      string             `json:"layout"`
	Serializer  string             `json:"serializer,omitempty"`
	Compression hdf5io.Compression `json:"compression"`
	Trees       []treeEntry        `json:"trees"`
	Attributes  schema.Attributes  `json:"attributes,omitempty"`
	// Objects are encoded and decoded one at a time, under the key "objects".
	Objects []objectEntry `json:"-"`
}

type treeEntry struct {
	// Group is the absolute path of the tree's group.
	Group  string       `json:"group"`
	Schema *schema.Tree `json:"schema"`
	// ChunkBytes is the size of the tree's whole chunks. A short dataset has a smaller chunk, and so does not show it.
	ChunkBytes int64 `json:"chunk_bytes"`
	// Datasets has one entry for each of the plan's arrays.
	Datasets []datasetEntry `json:"datasets"`
	// Lossy has the bound of each product that is not stored exactly, by its index.
	Lossy map[int]Bound `json:"lossy,omitempty"`
	// Lumi marks the tree that is also /Lumi.
	Lumi *eventid.Lumi `json:"lumi,omitempty"`
	// AtRoot marks the tree whose products are also linked in the root group.
	AtRoot bool `json:"at_root,omitempty"`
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
	// Items is the last value, in a dataset of offsets.
	Items int64 `json:"items,omitempty"`
}

func (c catalog) encode(w io.Writer) error {
	c.Trees = append([]treeEntry{}, c.Trees...)
	for i := range c.Trees {
		c.Trees[i].Schema = columnar.EncodeSchema(c.Trees[i].Schema)
	}
	head, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if len(c.Objects) == 0 {
		_, err = w.Write(head)
		return err
	}
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	_, _ = out.Write(bytes.TrimSuffix(head, []byte("}")))
	separator := `,"objects":[`
	for i := range c.Objects {
		object, err := json.Marshal(c.Objects[i].encode())
		if err != nil {
			return err
		}
		_, _ = out.WriteString(separator)
		_, _ = out.Write(object)
		separator = ","
	}
	_, _ = out.WriteString("]}")
	return out.Flush()
}

func decodeCatalog(r io.Reader) (c catalog, err error) {
	d := json.NewDecoder(r)
	if err := expectDelimiter(d, '{'); err != nil {
		return c, err
	}
	for d.More() {
		if err := c.decodeMember(d); err != nil {
			return c, err
		}
	}
	if err := expectDelimiter(d, '}'); err != nil {
		return c, err
	}
	for i := range c.Trees {
		tree := &c.Trees[i]
		tree.Schema, err = columnar.DecodeSchema(tree.Schema)
		if err != nil {
			return c, fmt.Errorf("%q: %w", tree.Group, err)
		}
		if err := tree.checkBounds(); err != nil {
			return c, err
		}
		for _, d := range tree.Datasets {
			if d.Rows < 0 || d.BlockRows < 1 || d.FirstChecksum < 0 || d.Bytes < 0 || d.Items < 0 {
				return c, fmt.Errorf("%q: dataset %q has an impossible count", tree.Group, d.Path)
			}
		}
	}
	return c, nil
}

// decodeMember decodes the next key and its value.
func (c *catalog) decodeMember(d *json.Decoder) error {
	key, err := d.Token()
	if err != nil {
		return err
	}
	switch key {
	case "layout":
		return d.Decode(&c.Layout)
	case "serializer":
		return d.Decode(&c.Serializer)
	case "compression":
		return d.Decode(&c.Compression)
	case "attributes":
		return d.Decode(&c.Attributes)
	case "trees":
		return d.Decode(&c.Trees)
	case "objects":
		return c.decodeObjects(d)
	}
	return d.Decode(new(json.RawMessage))
}

func (c *catalog) decodeObjects(d *json.Decoder) error {
	switch first, err := d.Token(); {
	case err != nil:
		return err
	case first == nil:
		return nil
	case first != json.Delim('['):
		return errors.New("the objects are not a list")
	}
	types := valueTypes{}
	for d.More() {
		var encoded encodedObject
		if err := d.Decode(&encoded); err != nil {
			return err
		}
		entry, err := encoded.decode(types)
		if err != nil {
			return fmt.Errorf("%q: %w", encoded.Link, err)
		}
		c.Objects = append(c.Objects, entry)
	}
	return expectDelimiter(d, ']')
}

func expectDelimiter(d *json.Decoder, want json.Delim) error {
	got, err := d.Token()
	if err == nil && got != want {
		return fmt.Errorf("the JSON has no %q at byte %d", want, d.InputOffset())
	}
	return err
}

// layout returns the catalog's layout, if it is one that this release knows.
func (c catalog) layout() (layout Layout, err error) {
	if layout.UnmarshalText([]byte(c.Layout)) != nil {
		return 0, needsNewer("the layout %q", c.Layout)
	}
	return layout, nil
}

// needsNewer returns an error that matches errors.ErrUnsupported, but does not show that error's text.
func needsNewer(format string, args ...any) error {
	return fmt.Errorf("the file has %s, which needs a newer root2h5%.0w", fmt.Sprintf(format, args...), errors.ErrUnsupported)
}
