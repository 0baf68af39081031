package layout

import (
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/split"
	"example.org/root2h5/schema"
)

// treeSink is the [events.Sink] of a tree. Package collective uses it as a [split.Tree] instead.
type treeSink struct {
	*treeWriter
	encoder *encoder
}

var _ split.Tree = treeSink{}

func newTreeSink(t *treeWriter, tree *schema.Tree) (treeSink, error) {
	writers := make([]split.RowWriter, len(t.datasets))
	for i := range writers {
		writers[i] = t.Dataset(i)
	}
	e, err := newEncoder(tree, t.plan, t.options, writers, t.Tally().Items)
	return treeSink{t, e}, err
}

func (s treeSink) Append(b *events.Batch) (store func() error, err error) { return s.encoder.Append(b) }

// Close writes the partial chunks, once every store has returned.
func (s treeSink) Close(entries int64) error {
	tally, err := s.encoder.Close(entries)
	if err == nil {
		return s.CloseWith(tally)
	}
	if !s.closed {
		s.closed = true
		s.file.treeClosed(err)
	}
	return err
}

// Options returns the options that the tree has. In a reopened file they may not be those that were asked for.
func (s treeSink) Options() Options { return s.options }

// NewEncoder implements [split.Tree].
func (s treeSink) NewEncoder(writer func(hdf5io.DatasetSpec) split.RowWriter) (split.Encoder, error) {
	var writers []split.RowWriter
	for _, spec := range s.options.datasetSpecs(s.plan) {
		writers = append(writers, writer(spec))
	}
	return newEncoder(s.encoder.ledger.Tree, s.plan, s.options, writers, make([]int64, len(writers)))
}

// Claim implements [split.Tree].
func (s treeSink) Claim(size int64) (address int64) { return s.file.file.Claim(size) }

// Adopt implements [split.Tree].
func (s treeSink) Adopt(p split.Piece) error {
	if len(p.Checksums) != len(p.Chunks) {
		return fmt.Errorf("%d checksums for %d chunks", len(p.Checksums), len(p.Chunks))
	}
	d := &s.datasets[p.Dataset]
	d.adoptedError = max(d.adoptedError, p.WorstError)
	return d.adopt(p.Rows, p.Chunks, p.Checksums)
}

// SerializerName returns the name of the serializer that the tree has.
func (s treeSink) SerializerName() string { return s.options.serializer().Name() }
