package arrowio

import (
	"encoding/json"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// metadataKey holds a treeNote in the schema's metadata, and a productNote in each column's, both as JSON.
// A note stays with its column when another program selects or reorders columns.
const metadataKey = "root2h5"

type treeNote struct {
	schema.Tree
	// Products hides the tree's own, which are in the notes of the columns.
	Products []schema.Product `json:"products,omitempty"`
	// Rows exceeds Entries if a product is longer than its tree.
	Rows int64 `json:"rows"`
}

type productNote struct {
	schema.Product
	// Padded says that the product is shorter than the table, so its column ends with nulls.
	Padded bool `json:"padded,omitempty"`
}

func encodeNote(note any) (arrow.Metadata, error) {
	text, err := json.Marshal(note)
	return arrow.NewMetadata([]string{metadataKey}, []string{string(text)}), err
}

// decodeNote leaves the note as it is if the metadata has none.
func decodeNote(metadata arrow.Metadata, note any) error {
	text, found := metadata.GetValue(metadataKey)
	if !found {
		return nil
	}
	if err := json.Unmarshal([]byte(text), note); err != nil {
		return fmt.Errorf("the metadata %q: %w", metadataKey, err)
	}
	return nil
}

// decodeNotes returns what the metadata says about the tree and each column, with its text decoded.
// A product's Type is nil where the metadata gives none.
func decodeNotes(s *arrow.Schema) (treeNote, []productNote, error) {
	var tree treeNote
	if err := decodeNote(s.Metadata(), &tree); err != nil {
		return tree, nil, err
	}
	encoded := tree.Tree
	if len(encoded.Path) == 0 {
		encoded.Path = []string{"Events"}
	}
	notes := make([]productNote, s.NumFields())
	for i, field := range s.Fields() {
		if err := decodeNote(field.Metadata, &notes[i]); err != nil {
			return tree, nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		p := notes[i].Product
		p.Entries = 0 // the columns may come from several tables
		if p.Type == nil {
			p.Type = schema.ListOf(schema.RecordOf("")) // passes any check, even with a counter
		}
		encoded.Products = append(encoded.Products, p)
	}
	decoded, err := columnar.DecodeSchema(&encoded)
	if err != nil {
		return tree, nil, fmt.Errorf("the metadata %q: %w", metadataKey, err)
	}
	for i, p := range decoded.Products {
		p.Entries = notes[i].Entries
		if notes[i].Type == nil {
			p.Type = nil
		}
		notes[i].Product = p
	}
	tree.Tree = *decoded
	return tree, notes, nil
}

// columnNames returns names that any reader of Arrow takes: they are valid UTF-8, and none repeats.
func columnNames[T any](items []T, name func(T) string) []string {
	return schema.UniqueNames(items, func(item T) string { return validName(name(item)) })
}

func validName(name string) string {
	return columnar.PercentEncode(name, func(rune) bool { return false })
}

func memberNames(t *schema.Type) []string {
	return columnNames(t.Fields, func(f schema.Field) string { return f.Name })
}

// rowsOf returns the length of the table that holds all of a tree.
func rowsOf(tree *schema.Tree) int64 {
	rows := tree.Entries
	for _, p := range tree.Products {
		rows = max(rows, p.Entries)
	}
	return rows
}
