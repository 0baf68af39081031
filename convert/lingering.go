package convert

import (
	"sync"

	"example.org/root2h5/events"
)

// lingering keeps one reader of each group open between uses, and with it the chunks that the reader is in.
// Without that, an output is decompressed once for each of the small inputs that share a chunk of it.
// It holds as much memory as the open chunks of the conversion did.
type lingering struct {
	events.Source
	idle sync.Map // has an events.Reader for the first product of a group
}

func (l *lingering) NewReader(group []int) events.Reader {
	if reader, ok := l.idle.LoadAndDelete(group[0]); ok {
		return lingeringReader{reader.(events.Reader), l, group[0]}
	}
	return lingeringReader{l.Source.NewReader(group), l, group[0]}
}

// close closes the readers. A nil lingering has none.
func (l *lingering) close() {
	if l == nil {
		return
	}
	for _, reader := range l.idle.Range {
		reader.(events.Reader).Close()
	}
}

type lingeringReader struct {
	events.Reader
	source *lingering
	key    int
}

func (r lingeringReader) Close() {
	if other, ok := r.source.idle.Swap(r.key, r.Reader); ok {
		other.(events.Reader).Close()
	}
}
