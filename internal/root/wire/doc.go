// Package wire decodes ROOT's object encoding, the bytes that TBufferFile writes, into columns,
// and encodes it from them.
//
// A [Catalog] holds the class descriptions of one file. A [Compiler] turns a class or member into a schema type and a
// [Codec], which appends values to columns of that type without allocating. Event data and the file's own
// bookkeeping (streamer infos, trees, histograms) go through the same decoders; [Decode] serves the latter.
//
// Some of a type is known only to the data: the classes behind pointers, the version of a class, whether a class is
// written as described. The compiler assumes the simplest case. A decoder that meets another stops and leaves a lesson
// in its [Cursor]; [Facts.Learn] records it, and the next compilation takes it into account. Every lesson is new,
// so this ends, at worst with the value kept as opaque bytes.
//
// Before a value becomes opaque, [Facts.TryReadings] tries the other ways in which it may be written, such as each
// width of an enum. [Catalog.Revised] adds descriptions that other files lend.
//
// To encode a product, an [Assembly] gathers what is known about its branches into a form: a self-contained text from
// which [NewRows] compiles the plan of the whole object, whether or not the tree split it.
//
// To write a file, [NewObjectBranch] goes the other way: from a class and a stored type, it finds the facts that give
// that type, and returns the [Entries] of a branch. [Encode] writes an [Instance] of one of ROOT's own classes, and a
// [StreamerList] collects the descriptions.
package wire
