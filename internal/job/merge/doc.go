// Package merge makes the trees and objects of several files into one.
//
// For trees, schema.Merge first finds the types that hold the values of all files. [Adapt] then shows each file's tree
// with those types: it widens numbers, and fills the products that the file lacks, with a [Filler] if one is given.
// A value that the merged type cannot hold is a [MisfitError].
//
// For the objects beside the trees, [Objects] sums two histograms, or gathers two parameters into an array.
package merge
