package collective

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/store/split"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// announcement is how rank 0 begins each collective call of a writer: with the next tree, or the news that the file is complete.
type announcement struct {
	Complete bool
	Schema   [sha256.Size]byte
	Options  layout.Options
	// Serializer is only a name, since each rank needs its own.
	Serializer string
}

// openTree is what the sink of a [layout.Writer] offers to this package.
type openTree interface {
	split.Tree
	Options() layout.Options
	SerializerName() string
}

func addTo(store *layout.Writer, tree *schema.Tree) (openTree, error) {
	sink, err := store.AddTree(tree)
	if err != nil {
		return nil, err
	}
	return sink.(openTree), nil
}

// openOnAllRanks adds a tree to the file on rank 0, which announces the options that the tree got there.
// Each other rank lays out the same tree in a file that is thrown away, and so encodes the same rows.
func (w *Writer) openOnAllRanks(tree *schema.Tree) (open openTree, err error) {
	var own announcement
	own.Schema, err = fingerprint(tree)
	if err != nil {
		return nil, err
	}
	if w.store != nil {
		open, err = addTo(w.store, tree)
		if err != nil {
			return nil, err
		}
		own.Options = open.Options()
		own.Options.Serializer = nil
		own.Options.Replaces = nil
		own.Serializer = open.SerializerName()
	}
	agreed, err := ranks.Broadcast(w.peers.ctx, w.peers, own)
	if err != nil || w.store != nil {
		return open, err
	}
	if agreed.Schema != own.Schema {
		return nil, fmt.Errorf("tree %q is not what rank 0 writes next, with the same products and types", tree.Path)
	}
	return w.follow(agreed, tree)
}

// follow opens a tree with rank 0's options, apart from those that are each rank's own.
func (w *Writer) follow(agreed announcement, tree *schema.Tree) (openTree, error) {
	own := w.options.File
	options := agreed.Options
	options.AtRoot = false
	options.EventIDs = own.EventIDs
	options.WillContinue = own.WillContinue
	if own.Serializer != nil && own.Serializer.Name() == agreed.Serializer {
		options.Serializer = own.Serializer
	}
	open, err := addTo(layout.NewWriter(discard{}, options), tree)
	if err != nil {
		return nil, err
	}
	if open.SerializerName() != agreed.Serializer {
		return nil, fmt.Errorf("the file's rows need the serializer %q, which has to be given as the option Serializer: %w",
			agreed.Serializer, errors.ErrUnsupported)
	}
	return open, nil
}

type discard struct{}

func (discard) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }

// fingerprint is a hash of all that decides which datasets a tree has.
func fingerprint(tree *schema.Tree) (sum [sha256.Size]byte, err error) {
	ledger, err := columnar.NewLedger(tree)
	if err != nil {
		return sum, err
	}
	bare := columnar.EncodeSchema(ledger.Tree)
	bare.Title = ""
	bare.Attributes = nil
	for i := range bare.Products {
		p := &bare.Products[i]
		p.Title = ""
		p.Attributes = nil
		p.Class = ""
		for _, t := range p.Type.All() {
			t.Class = ""
			t.Reason = ""
		}
	}
	text, err := json.Marshal(bare)
	return sha256.Sum256(text), err
}
