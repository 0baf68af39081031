package collective

import (
	"context"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/store/split"
)

// share is a rank's sink for one tree.
type share struct {
	split.Encoder
	writer *Writer
	peers  peers
	spool  *spool
	// tree is the file's datasets, which only rank 0 has.
	tree split.Tree
	// finish writes the partial chunk of a dataset.
	finish func(*hdf5io.DatasetWriter) error
	// stopCleanup cancels the closing of the spool at the job's end, which is there for a sink that is never closed.
	stopCleanup func() bool
}

func newShare(w *Writer, tree split.Tree) (s *share, err error) {
	s = &share{writer: w, peers: w.peers, spool: newSpool(w.options.SpoolDir), finish: tree.Finish}
	if w.store != nil {
		s.tree = tree
	}
	s.Encoder, err = tree.NewEncoder(s.spool.add)
	if err != nil {
		return nil, err
	}
	s.stopCleanup = context.AfterFunc(w.peers.Context(), s.spool.close)
	return s, nil
}

// Close puts the entries of all ranks in the file, in the steps that the package's comment lists.
func (s *share) Close(entries int64) error {
	own, err := s.report(entries)
	if err != nil {
		return err
	}
	defer s.spool.close()
	defer s.stopCleanup()
	added, err := s.plan(own)
	if err != nil {
		return err
	}
	at, tails, err := s.exchange()
	if err != nil {
		return err
	}
	pieces, err := s.write(at, own.HeapSize, tails)
	if err != nil {
		return err
	}
	err = ranks.Gather(s.peers.ctx, s.peers, pieces, s.adopt)
	if err == nil && s.tree != nil {
		err = s.tree.CloseWith(added)
	}
	if err == nil {
		s.writer.open--
	}
	return err
}

func (s *share) report(entries int64) (r report, err error) {
	r.Tally, err = s.Encoder.Close(entries)
	if err != nil {
		return r, err
	}
	for _, d := range s.spool.datasets {
		if err := d.seal(); err != nil {
			return r, err
		}
		r.Rows = append(r.Rows, d.rows)
	}
	r.HeapSize, err = s.spool.heap.finish()
	return r, err
}

// plan has rank 0 send each rank its order. There it returns what all the ranks add to the tree.
func (s *share) plan(own report) (added split.Tally, err error) {
	if s.tree == nil {
		return added, ranks.Gather(s.peers.ctx, s.peers, own, nil)
	}
	p := newPlanner(s.tree, s.spool.datasets, s.peers.Size())
	err = ranks.Gather(s.peers.ctx, s.peers, own, p.place)
	for rank := 0; err == nil && rank < len(p.orders); rank++ {
		err = s.peers.send(rank, p.orders[rank].senders, p.orders[rank].places)
	}
	return p.added, err
}

// exchange follows this rank's order as far as giving and getting fragments.
func (s *share) exchange() (at places, tails [][]tail, err error) {
	senders, rest, err := receive[[]int](s.peers, 0)
	if err != nil {
		return at, nil, err
	}
	at, err = ranks.Decode[places](rest)
	if err != nil {
		return at, nil, err
	}
	s.spool.heapAddress = at.HeapAddress
	for i, shift := range at.Shift {
		s.spool.datasets[i].shift = shift
	}
	if err := s.sendFragments(at); err != nil {
		return at, nil, err
	}
	tails, err = s.receiveFragments(senders)
	return at, tails, err
}

// write puts this rank's heap and chunks in the file and syncs it. It returns the chunks that rank 0 has to adopt.
func (s *share) write(at places, heapSize int64, tails [][]tail) ([]split.Piece, error) {
	file := s.writer.file
	if err := s.spool.heap.copyTo(file, at.HeapAddress, heapSize); err != nil {
		return nil, err
	}
	s.spool.heap.file.Close()
	chunks := newPart(s.writer.options.SpoolDir)
	defer chunks.file.Close()
	pieces, err := s.compress(chunks, at, tails)
	if err != nil {
		return nil, err
	}
	s.spool.close()
	size, err := chunks.finish()
	if err != nil {
		return nil, err
	}
	address, err := s.placeChunks(size)
	if err != nil || s.tree != nil || size+heapSize == 0 {
		return nil, err
	}
	for _, p := range pieces {
		for i := range p.Chunks {
			p.Chunks[i].Address += address
		}
	}
	if err := chunks.copyTo(file, address, size); err != nil {
		return nil, err
	}
	return pieces, file.Sync()
}

// placeChunks returns the address for this rank's part. The parts of all ranks follow what rank 0 has written.
func (s *share) placeChunks(size int64) (address int64, err error) {
	if s.tree != nil {
		size = s.tree.Claim(0)
	}
	before, total, err := s.peers.Scan(s.peers.ctx, []int64{wholePages(size)})
	if err != nil {
		return 0, err
	}
	if s.tree != nil && total[0] > wholePages(size) {
		claimUpTo(s.tree, total[0])
	}
	return before[0], nil
}

func (s *share) adopt(_ int, pieces []split.Piece) error {
	for _, p := range pieces {
		if err := s.tree.Adopt(p); err != nil {
			return err
		}
	}
	return nil
}
