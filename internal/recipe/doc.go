// Package recipe turns the events of one input into the rows that a user wants.
//
// A [Shaping] holds the options. [Shaping.Plan] checks them against the trees of an input, without reading a value,
// and gives each tree a [Plan]. [Plan.Measure] reads what only the data can tell, such as which events pass a cut.
// After that a plan is plain data, which one rank can send to the others, and [Plan.View] turns any newly opened copy
// of the tree into a source of the shaped rows.
//
// Package expr is the language of expressions, and package shape has the views. A new step is a view in shape, a field
// of Shaping, and a few lines in Plan and View.
package recipe
