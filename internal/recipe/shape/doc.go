// Package shape makes training sets: it has views of an [events.Source] that keep the events which pass a cut
// ([Evaluate], then [Filter]), pad lists to a fixed length ([NewPadding]) and add a constant ([WithConstant]).
//
// A view holds no values, and keeps the schema that its source had when it was made. The source's errors pass
// through it. After [events.ErrStaleSchema], settle the source and make the views again; a [Mask] stays valid.
package shape
