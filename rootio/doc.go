// Package rootio reads ROOT files as sources of events, from what each file says about itself.
//
// [Open] returns a [File], whose [File.Keys] name the objects in all its directories. [File.Tree] opens a [Key] that
// holds a TTree or an RNTuple as an [events.Source]. Each top-level branch or field is one product, whose type does not
// depend on how it was split. Whatever cannot be decoded is kept as opaque bytes, with the reason in its type.
//
// # Types that depend on the data
//
// A few types are known only to the data, such as the classes behind pointers. File.Tree settles them before it
// returns. It reads all the entries of a product whose description leaves the type open, about 1 MiB of any other
// object, and no entry of a flat tree. The tree can then go straight to batch.Copy.
//
// A reader that still meets data which does not fit returns [events.ErrStaleSchema]. That happens with
// [Options.Unsettled], and otherwise only if later entries contradict both the description and the first entries.
// Call batch.Settle and start again; batch.Retry is the loop for that.
//
// # Other files
//
// [Options.Lent] gives a file the class descriptions of others, for classes that it lacks. [Options.OpenSibling] opens
// a file that holds the baskets of some branch.
//
// # Inside
//
// Opening a TTree parses its record into branches. A binder matches the branches of each product to the file's class
// descriptions, which gives the product's type and a tree of nodes. To read, each node loads the baskets of its branch
// and decodes their entries into a column, with a decoder from internal/root/wire. RNTuples are read by
// internal/root/rntuple.
package rootio
