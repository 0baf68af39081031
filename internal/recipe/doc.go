// Package recipe turns the events of one input into the rows that a user wants.
//
// A [Shaping] holds the options: the [Step]s, each [Sample]'s own, and what is padded, set and split. A job takes each
// input through three calls:
//
//  1. [Plans] checks the shaping against the input's trees without reading a value, applies the globs to the products
//     that the steps leave, and gives each tree a [Plan].
//  2. [Plan.Measure] reads what only the data can tell, such as which events pass a cut. After that a plan is plain data,
//     which one rank can send to the others.
//  3. [Plan.View] turns any newly opened copy of the tree into a source of the shaped rows.
//
// Three things span the inputs, and so are the job's: the totals that it adds up with [Sum] beforehand, the keys that
// Unique steps have [Seen], and the [Spill] that bounds the memory of all masks. [Apply] does it all for one source.
//
// Package expr is the language of expressions, steps runs the steps, shape has the masks and the simpler views, and keyset
// holds the keys. A new step is a [Kind] here, and either a case in package steps or, like Unique, a mask
// that [Plan.Measure] supplies.
package recipe
