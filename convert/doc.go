// Package convert runs whole jobs: it turns files into one HDF5 file or npy directory, and proves that nothing changed.
//
// [Convert] takes any number of inputs: ROOT files, by path or URL, and earlier outputs. [Options] say what to take of
// them ([Selection]), how to shape the events ([Shaping]), how to store them, and with what [Resources]. The output appears
// whole or not at all, and the [Summary] says what it holds and what it lacks.
//
// [Verify] compares an output with its inputs, and [Check] with its own checksums.
//
// An error matches one of the Err values of this package where a program can act on its kind. Its text names an option
// by its field, such as Options.Keep.
package convert
