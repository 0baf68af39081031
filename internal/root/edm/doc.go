// Package edm knows the event data model of CMS. It reads only [events.Source]s, so it serves a ROOT file and its
// conversion alike. docs/cms.md describes what users see of it.
//
// A [File] is the trees of one input. It reads their tables when they are first needed:
//
//   - [File.Products] and [File.Configurations] give the provenance, from the trees MetaData and ParameterSets.
//   - [File.AddTriggers] adds to a [View] of the events one boolean for each trigger path.
//
// Merging and cutting move rows, and some tables hold row numbers. [RowKeys] says which rows of a table are repeats,
// and [RenumberIndex] and [RenumberParentage] make the numbers true again.
package edm
