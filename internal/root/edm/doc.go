// Package edm knows the event data model of CMS. It reads only [events.Source]s, so it serves a ROOT file and its
// conversion alike. docs/cms.md describes what users see of it.
//
// A [File] is the trees of one input. It reads their tables when they are first needed:
//
//   - [File.Products] and [File.Configurations] give the provenance, from the trees MetaData and ParameterSets.
//   - [File.AddTriggers] adds to a [View] of the events one boolean for each trigger path.
//   - [File.AddLabels] gives products the names of their modules.
//   - [File.AddReferences] adds the ID and the items of each product, and [View.Resolve] then says which of those a
//     reference points to.
//
// Merging and cutting move rows, and some tables hold row numbers. [RowKeys] says which rows of a table are repeats,
// and [RenumberIndex] and [RenumberParentage] make the numbers true again.
package edm
