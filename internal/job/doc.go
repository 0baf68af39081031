// Package job has what all the stages of a job share: its [Resources], and the kinds of its errors.
//
// The stages are the packages below it. Events pass through them from top to bottom:
//
//   - filelist turns globs, directories and lists into the names of inputs.
//   - input opens one input, of any kind, and chooses its trees and products.
//   - dataset surveys the inputs, applies the recipe, and merges them into one events.Source for each tree.
//     Package merge has the views that widen and fill.
//   - write ends that line in a store, with checkpoints and appends, and verify ends it in a comparison.
//
// Package record is what an output says about the jobs that made it.
package job
