package batch

import "example.org/root2h5/events"

// Runs cuts all the entries of a source where that wastes little work, which for a TTree is between its clusters.
// Ranks and checkpoints divide a tree there. Each run's End, Bytes and Stored are set, the sizes as estimates.
func Runs(source events.Source) events.Stream {
	tree := source.Schema()
	var streams []events.Stream
	var bytes, stored float64
	for product := range tree.Products {
		for _, stream := range source.Streams(product) {
			streams = append(streams, stream)
			for _, segment := range stream {
				bytes += float64(segment.Bytes)
				stored += float64(segment.Stored)
			}
		}
	}
	var runs events.Stream
	for _, p := range cut(streams, tree.Entries) {
		runs = append(runs, events.Segment{End: p.End, Bytes: p.bytes, Stored: int64(float64(p.bytes) * stored / max(1, bytes))})
	}
	return runs
}
