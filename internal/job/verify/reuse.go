package verify

import (
	"sync"

	"example.org/root2h5/events"
)

// readerCache keeps one reader of each group open between uses, and with it the chunks that the reader is in.
// Without that, an output is decompressed once for each of the small inputs that share a chunk of it.
// It holds as much memory as the open chunks of the conversion did.
type readerCache struct {
	events.Source
	idle sync.Map // has an events.Reader for the first product of a group
}

func (l *readerCache) NewReader(group []int) events.Reader {
	if reader, ok := l.idle.LoadAndDelete(group[0]); ok {
		return cachedReader{reader.(events.Reader), l, group[0]}
	}
	return cachedReader{l.Source.NewReader(group), l, group[0]}
}

// close closes the readers. A nil readerCache has none.
func (l *readerCache) close() {
	if l == nil {
		return
	}
	for _, reader := range l.idle.Range {
		reader.(events.Reader).Close()
	}
}

type cachedReader struct {
	events.Reader
	source *readerCache
	key    int
}

func (r cachedReader) Close() {
	if other, ok := r.source.idle.Swap(r.key, r.Reader); ok {
		other.(events.Reader).Close()
	}
}
