// Package gohep joins root2h5 to go-hep. It is a package apart, so that only its users link go-hep's trees and fwk.
//
// [NewSource] makes any rtree.Tree, or chain of them, an events.Source. [Input] and [Output] are the streamers of an
// fwk job, on top of root2h5's Reader and Writer.
//
// Package rootio reads more files than go-hep does, and faster. NewSource is for trees that a program already has.
package gohep
