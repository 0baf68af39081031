// Package root2h5 writes Go structs as events in HDF5 files, and reads them from HDF5 and ROOT files.
//
// # The struct is the schema
//
// Each exported field of an event is a product, which is a dataset or a group in the file.
//
//	type Event struct {
//		Run   uint32    `root2h5:"run"`
//		MET   float32   `units:"GeV"`
//		JetPt []float32 `groot:"Jet_pt[nJet]"` // go-hep's tags work too
//		Muons []Muon
//		Cache []int     `root2h5:"-"`
//	}
//
// Fields may be numbers, strings, times, arrays, slices, maps, structs and pointers, nested in any way.
// The fields of an embedded struct count as those of the struct around it.
//
// # Writing
//
// [Create] starts a file, [CreateImage] one in memory, and [NewWriter] writes to any other sink.
// [Writer.Write] copies an event, and other goroutines compress it. The file appears at [Writer.Close],
// whole or not at all.
//
// A framework uses [CreateFile], and [AddTree] for each tree. The trees are open together, and [Writer.NewHandle] gives
// each goroutine a writer of its own. [FileWriter.Checkpoint] saves what has been written, for a run that has the option
// [Resume]. With [Append] the file grows, and with [Ranks] the processes of a parallel job write it together.
//
// # Reading
//
// Everything reads from an events.Source: a [File] from [Open] or [OpenImage], a tree of any number of ROOT
// files from convert.Open, or a connector.
// [Events] loops over it, a [Reader] goes to any entry, and [Column] returns one member of all entries.
//
// The struct need not be the one that was written. Its fields choose what is read, by name, and may be wider than
// what is stored, such as a float64 for a float32. One that does not fit is an error that names it.
// A field with the tag `root2h5:",optional"` is zero where the source lacks it, and [Absent] lists such fields.
// In a flat tree such as NanoAOD's, a field Muons []Muon reads the products Muon_pt, Muon_eta and so on.
//
// [Events] lends each event and its slices until the loop's body ends. All else that is read is yours to keep.
//
// # Pointers
//
// The objects that a product's pointers lead to are stored in it, in one table for each type, and a pointer is a row
// number. So nil, sharing and cycles survive, within one field of one event. Write refuses what would come back as a
// copy: an object that two fields of the event share, and a pointer into a stored slice or into another object.
//
// The file docs/library.md has the details.
package root2h5
