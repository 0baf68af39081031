package batch

import (
	"context"

	"example.org/root2h5/events"
)

// eachLink runs a pass over each link of a chain, with its progress scaled to that of the whole.
func eachLink(ctx context.Context, chain events.Chain, options Options, pass func(first int64, link events.Source, options Options) error) error {
	return chain.EachLink(ctx, func(first int64, link events.Source) error {
		own := options
		if options.Progress != nil {
			part := float64(link.Schema().Entries) / float64(max(1, chain.Schema().Entries))
			own.Progress = func(share float64) { options.Progress(share * part) }
		}
		return pass(first, link, own)
	})
}

// scanChain gives visit batches whose entries are numbered as the chain's.
func scanChain(ctx context.Context, options Options, visit func(batches []*events.Batch) error, chain events.Chain) error {
	return eachLink(ctx, chain, options, func(first int64, link events.Source, options Options) error {
		return Scan(ctx, options, func(batches []*events.Batch) error {
			shifted := *batches[0]
			shifted.Start += first
			shifted.End += first
			return visit([]*events.Batch{&shifted})
		}, link)
	})
}
