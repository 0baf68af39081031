package layout

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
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
	Objects     []objectEntry      `json:"objects,omitempty"`
}

type treeEntry struct {
	// Group is the absolute path of the tree's group.
	Group  string       `json:"group"`
	Schema *schema.Tree `json:"schema"`
	// ChunkBytes is the size that its chunks were meant to have, which a short dataset does not show.
	ChunkBytes int64 `json:"chunk_bytes"`
	// Datasets has one entry for each of the plan's arrays.
	Datasets []datasetEntry `json:"datasets"`
	// Lossy has the bound of each product that is not stored exactly, by its index.
	Lossy map[int]Bound `json:"lossy,omitempty"`
	// Lumi marks the tree that is also /Lumi.
	Lumi *Lumi `json:"lumi,omitempty"`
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
		*s = columnar.EncodeSchema(*s)
	}
	return json.Marshal(c)
}

func decodeCatalog(data []byte) (c catalog, err error) {
	if err := json.Unmarshal(data, &c); err != nil {
		return c, err
	}
	for path, s := range c.schemas() {
		if *s, err = columnar.DecodeSchema(*s); err != nil {
			return c, fmt.Errorf("%q: %w", path, err)
		}
	}
	for _, tree := range c.Trees {
		if err := tree.checkBounds(); err != nil {
			return c, err
		}
		for _, d := range tree.Datasets {
			if d.Rows < 0 || d.BlockRows < 1 || d.FirstChecksum < 0 || d.Bytes < 0 || d.Items < 0 {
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

// layout returns the catalog's layout, if it is one that this release knows.
func (c catalog) layout() (layout Layout, err error) {
	if layout.UnmarshalText([]byte(c.Layout)) != nil {
		return 0, needsNewer("the layout %q", c.Layout)
	}
	return layout, nil
}

// needsNewer returns an error that matches errors.ErrUnsupported, without the words of that.
func needsNewer(format string, args ...any) error {
	return fmt.Errorf("the file has %s, which needs a newer root2h5%.0w", fmt.Sprintf(format, args...), errors.ErrUnsupported)
}
