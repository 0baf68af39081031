// Package input opens one input of a job, of any kind, and chooses its trees and products.
//
// [Open] gives a [File]: a ROOT file, one of our own outputs or an Arrow stream, local or remote. Each is a list of [Key]s:
// trees, objects beside the trees, or neither. [Selection.Choose] turns the keys into [Tree]s and [Object]s, and finds
// out which trees hold events. Below a File lies a [Storage], which notices if its bytes change or cannot be read.
//
// A new kind of input needs a reader in file.go that fills in the keys. Nothing above this package tells kinds apart.
package input
