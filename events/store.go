package events

import "example.org/root2h5/schema"

// StoreWriter is a place that trees and objects are being written to, such as a file.
// Its methods belong to one goroutine.
type StoreWriter interface {
	// AddTree starts a tree, whose sink must be closed before anything else is added. The Entries of the tree and of
	// its products are ignored: the sink counts them. The schema is not changed, and is in use until Close.
	// A path can be added only once.
	AddTree(tree *schema.Tree) (Sink, error)
	// AddObject stores an object at its path.
	AddObject(o *Object) error
	// SetMeta stores a copy of data under a name, in place of any before it.
	SetMeta(name string, data []byte)
	// Close completes the store. It fails if a tree is open, or if anything could not be stored.
	Close() error
}

// StoreReader gives back what a [StoreWriter] was given. It and its trees are safe for concurrent use.
// Whoever opened it closes it, if it needs that.
type StoreReader interface {
	// Trees returns the trees, in the order in which they were added.
	Trees() []Source
	// Objects returns the objects, in the order in which they were added.
	Objects() []StoredObject
	// Meta returns what SetMeta stored under a name. If there is nothing, the error matches fs.ErrNotExist.
	Meta(name string) ([]byte, error)
	// Check reports the first way in which the store is not as it was written.
	// It need not read the values of the trees, which their readers check.
	Check() error
}

// StoredObject is an [Object] that has not been read yet.
type StoredObject struct {
	Path         []string
	Class, Title string
	// Bytes is the size of the value's numbers and strings, uncompressed. A store that does not know the
	// size of the strings without reading them may leave them out.
	Bytes int64
	Read  func() (*Object, error)
}
