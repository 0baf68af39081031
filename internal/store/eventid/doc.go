// Package eventid finds the number, the run and the luminosity block of each event, for the Event_IDs of the packed layout.
//
// A [Writer] fills Event_IDs while a tree is stored, and sums up the runs and blocks in a [Lumi]. It takes the numbers from
// the tree's own products, or from a [Reader] if the tree has lost those products. [NewReader] reads them from any source,
// and [StoredReader] from a packed file.
package eventid
