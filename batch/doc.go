// Package batch moves events from sources to sinks on all cores, in order, within a memory budget.
//
// The unit of work is a piece: one group of products, over a run of entries that starts and ends where its baskets do.
// One goroutine takes a piece all the way from the source to the sink, a batch at a time, so its bytes stay in one
// core's cache and no whole event is ever in memory. Pieces of one group wait for each other only to be given their
// place in the output, which takes no time.
//
// Those who work event by event need all products at once, in a [Window]. [Ordered] reads windows ahead of them, a
// [Seeker] reads one anywhere, and an [Accumulator] stores windows behind them.
package batch
