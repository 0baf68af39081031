// Package expr is the language of cuts, recipes and plotted quantities, which docs/cuts.md describes.
//
// Text is parsed into terms (scan.go, parse.go). The terms are checked against a [Scope], which is a tree's products,
// and become nodes (check.go). A node has a type, and is evaluated for many rows at once. There are four results:
//
//   - A [Condition] says which rows pass.
//   - A [Quantity] gives numbers to plot.
//   - A [Definition] gives the values of new products.
//   - A [Selector] gives the items of a [Collection] that are kept, or their order.
//
// Each lists the products and members that it reads, and is evaluated on an [Input]. Each is safe for concurrent use,
// and must be made again if the tree's types change. A mistake in the text is a [PositionError].
//
// A node has up to two forms of value. Arithmetic works on items: 16 bytes that hold any number exactly (item.go).
// Products, their members and what is indexed from them are also an array.Array, which carries positions and copies
// nothing. Only what arithmetic uses is ever turned into items.
//
// A new function is one entry in functions.go. A function that needs more than the tree, as total does, gets it through
// a field of [Scope]. One that leads to other objects returns the node of a record, as [checker.index] does.
package expr
