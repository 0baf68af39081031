// Package dataset makes one table of each tree of many inputs.
//
// A [Dataset] is all the inputs of a job, seen as one file. Each of its [Tree]s is an events.Source with one schema: its
// rows are those of every input in turn, selected, shaped by the recipe, widened to common types and filled where an
// input lacks a product. A [Part] is what one input gives to one tree. Every command is a dataset and an end: a store,
// a comparison or a printer.
//
// [Open] is the short way to a dataset whose types are final. A job that can start over saves reading the data twice:
//
//  1. [NewLoader] makes the [Loader], which opens the inputs as they are needed, and notices if one changes.
//  2. Within [Loader.Retry], [Dataset.Add] surveys the inputs of a run on all ranks, and merges what it finds. That reads
//     descriptions and whatever a cut needs, so that inputs which do not fit together are refused before any work.
//  3. The job reads each tree, as a whole or by [Step]s, and the objects beside the trees with [Dataset.EachObject].
//  4. If the data does not fit the types, or an input turns out to be bad, the ranks agree on that in [Loader.Agree],
//     and Retry starts over.
package dataset
