package batch

import (
	"context"
	"sync"

	"example.org/root2h5/events"
)

// Link is one of the sources that [CopyLinks] appends.
type Link struct {
	Source events.Source
	// Share and Progress are as in [Options], for this source alone.
	Share    Share
	Progress func(share float64)
	// Close is called when the source has been read.
	Close func()
}

// CopyLinks is [Copy] for n sources that have the same products, one after another. While one is copied the next few are
// opened, by concurrent calls of open, and no thread waits for the end of a source.
func CopyLinks(ctx context.Context, sink events.Sink, n int, open func(i int) (Link, error), options Options) error {
	options = options.withDefaults()
	ahead := options.SourcesAtOnce()
	opening, stop := context.WithCancel(ctx)
	o := &opener{
		open: open, options: options, room: make(chan struct{}, 1+ahead),
		queue: make(chan *openLink, 1+ahead), placed: map[int]chan struct{}{},
	}
	o.work.Go(func() { o.openAll(opening, n) })
	err := runAll(ctx, options, appendTo(sink), o.next)
	stop()
	o.work.Wait()
	for _, link := range o.unclosed.Range {
		link.(*openLink).Close()
	}
	return err
}

// SourcesAtOnce returns how many sources to open side by side. Each takes a descriptor, and memory for its descriptions.
func (o Options) SourcesAtOnce() int {
	const least, most, bytesForEach = 2, 128, 12 << 20
	o = o.withDefaults()
	return min(o.Threads, most, max(least, int(o.Memory/bytesForEach)))
}

// opener opens and plans links ahead of their turn.
type opener struct {
	open    func(i int) (Link, error)
	options Options
	// room has an item for each link that is open, and queue has those whose turn has not come, in order.
	room  chan struct{}
	queue chan *openLink
	// placed has, for each group by its first product, the channel that its last piece so far closes.
	placed   map[int]chan struct{}
	unclosed sync.Map
	work     sync.WaitGroup
}

type openLink struct {
	Link
	// ready is closed once line or err is set.
	ready chan struct{}
	line  *pipeline
	err   error
}

func (o *opener) openAll(ctx context.Context, n int) {
	defer close(o.queue)
	for i := range n {
		select {
		case o.room <- struct{}{}:
		case <-ctx.Done():
			return
		}
		link := &openLink{ready: make(chan struct{})}
		select {
		case o.queue <- link:
		case <-ctx.Done():
			return
		}
		o.work.Go(func() { o.openOne(i, link) })
	}
}

func (o *opener) openOne(i int, link *openLink) {
	defer close(link.ready)
	link.Link, link.err = o.open(i)
	if link.err != nil {
		return
	}
	o.unclosed.Store(i, link)
	options := o.options
	options.Share = link.Share
	options.Progress = link.Progress
	link.line = newPipeline(options, link.Source)
	link.line.ordered = true
	link.line.onFinish = func() {
		o.unclosed.Delete(i)
		link.Close()
		<-o.room
	}
	if len(link.line.pieces) == 0 {
		link.line.onFinish()
	}
}

// next returns the pipeline of the next link, whose groups wait for their pieces in the links before it.
func (o *opener) next(ctx context.Context) (*pipeline, error) {
	var link *openLink
	select {
	case link = <-o.queue:
	case <-ctx.Done():
	}
	if link == nil {
		return nil, ctx.Err()
	}
	<-link.ready
	if link.err != nil {
		return nil, link.err
	}
	for _, p := range link.line.pieces { // those of a group are in order
		if p.turn == nil {
			p.turn = o.placed[p.products[0]]
		}
		o.placed[p.products[0]] = p.placed
	}
	return link.line, nil
}
