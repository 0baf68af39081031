// Package npy stores events as a directory of .npy files, which numpy can memory-map, and reads them back.
//
// [Create] returns an events.StoreWriter, and [Open] an events.StoreReader. The files have the names of the datasets
// in HDF5's columns layout, so that Python gets the jets' pT from
//
//	numpy.load("run7.npy/Events/Jet_pt/flattened_data.npy", mmap_mode="r")
//
// docs/connectors.md specifies the directory. However many columns it has, only a few files are open at a time.
package npy

import "example.org/root2h5/internal/store/columnar"

// These are also package layout's errors of the same names.
var (
	// ErrChecksum marks values that are not those that were written, whether through damage or an edit.
	ErrChecksum = columnar.ErrChecksum
	// ErrAltered marks files that were added, removed, or given another type or shape.
	ErrAltered = columnar.ErrAltered
)
