// Package columnar is what all stores of columns share, whether HDF5 datasets or npy files hold their arrays.
// docs/format.md specifies the names and the arrays.
//
// [Plan] turns a tree's schema into arrays of numbers. An [Array] holds either values or the offsets of lists. A [Node]
// says which arrays hold a column, and a [Link] gives each array its place among the store's groups or folders.
//
// To write, a store gives each batch to a [Ledger], which checks and counts it, and then to a [Writer], which spreads the
// batch over an [ArrayWriter] for each array.
//
// To read, a store describes each array as [Blocks], which load and check their rows a block at a time.
// [NewColumnReader] joins the arrays of one product, and [NewReader] joins the products into an events.Reader.
//
// [EncodeSchema] and [DecodeSchema] make a schema fit for JSON, and [EscapeName] makes a name fit for a link.
package columnar
