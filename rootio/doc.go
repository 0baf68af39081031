// Package rootio reads ROOT files as sources of events, from what each file says about itself.
//
// [Open] a file, look through its [File.Keys], and open those that are trees with [File.Tree].
// Each top-level branch or field is one product, whose type does not depend on how it was split.
// Whatever cannot be decoded is kept as opaque bytes, with the reason in its type.
//
// A few types are known only to the data, such as the classes behind pointers. A reader that meets one returns
// [events.ErrStaleSchema]; call [events.Settler.Settle] on the tree and start again. Package batch does so for you.
package rootio
