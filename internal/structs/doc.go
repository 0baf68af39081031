// Package structs moves Go values into columns and back.
//
// A struct type is compiled once into a [Plan] of field offsets. An [Encoder] follows it for one event at a time.
// A [Decoder] binds it to the types in a file, and fills many events at a time, one column after another.
// A field of the event reads the product of its name or else a collection, such as Muon_*, and an optional field that
// finds neither stays zero. [Flat] collects one member of all events.
// Only maps and allocation use reflection.
//
// Numbers are copied as they lie in memory, so the machine has to be little-endian.
package structs
