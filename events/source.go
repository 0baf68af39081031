package events

import (
	"context"
	"errors"

	"example.org/root2h5/schema"
)

// Source is a tree that can be read in any order. It is safe for concurrent use.
type Source interface {
	Schema() *schema.Tree
	// Streams describes how a product is stored: one Stream for each branch, column or dataset behind it.
	Streams(product int) []Stream
	// NewReader returns a reader of the given products.
	NewReader(products []int) Reader
}

// Reader reads some products of a Source. It belongs to one goroutine,
// and is fastest when each range starts where the last one ended.
type Reader interface {
	// Read fills b, which is empty and was made for the reader's products, with the entries of b.Range.
	// The range lies within the Entries of each product.
	Read(b *Batch) error
	// Close recycles the reader's buffers.
	Close()
}

// Stream lists, in entry order, the units in which one sequence of values is stored and must be decompressed.
type Stream []Segment

// Segment is one basket, page or chunk. It starts where the previous one ends.
type Segment struct {
	// End is the entry after its last; an estimate, where units do not end with entries.
	End int64
	// Bytes is its uncompressed size, or an estimate.
	Bytes int64
	// Stored is its size in the file.
	Stored int64
	// At is its position in the file, if it is one run of Stored bytes there, and otherwise 0.
	At int64
}

// Pruner is a Source that can save the work of reading members that nobody wants.
type Pruner interface {
	// Prune returns a view with the same schema, whose readers may leave empty the columns that are not among the parts.
	Prune(parts Parts) Source
}

// Prune prunes a source if it is a [Pruner], and otherwise returns it as it is.
func Prune(source Source, parts Parts) Source {
	if pruner, ok := source.(Pruner); ok {
		return pruner.Prune(parts)
	}
	return source
}

// Parts chooses among the products of a tree, or the Children of a column, by index, and so on within each.
type Parts map[int]Parts

// Add chooses one more product or child, and returns the parts that are chosen within it.
func (p Parts) Add(index int) Parts {
	if p[index] == nil {
		p[index] = Parts{}
	}
	return p[index]
}

// Sink stores the batches of one tree, whose length need not be known until it is closed.
type Sink interface {
	// Append gives b its place after the earlier batches of the same products, and is quick.
	// The function that it returns does the real work, must be called once, and is the last user of b.
	//
	// A batch holds one of the tree's Groups. Calls to Append for one group come in order, one at a time;
	// everything else may run concurrently. Rows follow one another, whatever the Start of their batch.
	Append(b *Batch) (store func() error, err error)
	// Close completes the tree, once every store has returned, and gives it its Entries.
	// Each product's Entries are the rows that it got, which may be more or fewer.
	Close(entries int64) error
}

// ErrStaleSchema is returned, wrapped, by a reader that met data which its source's schema cannot hold:
// a class that only the data names, or bytes that contradict their description. The source is a [Settler].
var ErrStaleSchema = errors.New("the data does not fit the schema that the file declares")

// Settler is a Source whose schema can depend on its data.
type Settler interface {
	// Settle looks through the given entries of some products, and changes their types to fit. The products keep their
	// indices. The first call looks only where readers failed and at the first entries, so a job may need a second.
	// After an error, the schema still describes what readers return.
	//
	// No reader may be open, unless the source is behind a [Guard], as the trees of package rootio are.
	Settle(ctx context.Context, products []int, entries Range, threads int) error
}
