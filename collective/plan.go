package collective

import (
	"os"

	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/store/split"
)

// report is what a rank has for a tree.
type report struct {
	Tally split.Tally
	// Rows has its rows of each dataset, and HeapSize the room that the variable-length ones take.
	Rows     []int64
	HeapSize int64
}

// places says where a rank's rows go. The slices have an element for each dataset.
type places struct {
	// Start is the first row in the file, and Shift is what has to be added to its offsets.
	Start, Shift []int64
	// Owner is the rank whose chunk the first rows complete or add to. It is 0 if they begin a chunk.
	Owner       []int
	HeapAddress int64
}

// order is rank 0's answer to a report.
type order struct {
	// senders are the ranks that have fragments for this one, in order.
	senders []int
	// places is encoded at once, to take little room while the senders are found.
	places []byte
}

// planner places the ranks' rows one rank after another, on rank 0.
type planner struct {
	tree     split.Tree
	datasets []*spooled
	// items is the tree's Items in a Tally before any rank's, and added is the sum of the reports so far.
	items []int64
	added split.Tally
	// rows and owners have, for each dataset, the rows so far and the rank that has the last chunk.
	rows   []int64
	owners []int
	orders []order
}

func newPlanner(tree split.Tree, datasets []*spooled, ranks int) *planner {
	before := tree.Tally()
	p := &planner{
		tree: tree, datasets: datasets, items: before.Items,
		added: split.Tally{Products: make([]int64, len(before.Products)), Items: make([]int64, len(datasets))},
		// A partial chunk that the file has already is rank 0's.
		owners: make([]int, len(datasets)), orders: make([]order, ranks),
	}
	for i := range datasets {
		p.rows = append(p.rows, tree.Dataset(i).Extend(0))
	}
	return p
}

func (p *planner) place(rank int, r report) (err error) {
	n := len(p.datasets)
	at := places{Start: make([]int64, n), Shift: make([]int64, n), Owner: make([]int, n), HeapAddress: p.claim(r.HeapSize)}
	for i, rows := range r.Rows {
		if rows == 0 {
			continue
		}
		spec := p.datasets[i].spec
		at.Start[i] = p.rows[i]
		if !spec.Type.IsVarLen() {
			at.Shift[i] = p.items[i] + p.added.Items[i]
		}
		fragment := head(p.rows[i], rows, spec.ChunkRows)
		if fragment > 0 && rank > 0 {
			at.Owner[i] = p.owners[i]
			p.orders[at.Owner[i]].expect(rank)
		}
		p.rows[i] += rows
		if rows > fragment {
			p.owners[i] = rank
		}
	}
	p.added.Add(r.Tally)
	p.orders[rank].places, err = ranks.Encode(at)
	return err
}

func (o *order) expect(sender int) {
	if n := len(o.senders); n == 0 || o.senders[n-1] != sender {
		o.senders = append(o.senders, sender)
	}
}

// claim sets aside room for size bytes, in pages of their own.
func (p *planner) claim(size int64) (address int64) {
	if size == 0 {
		return 0
	}
	address = wholePages(p.tree.Claim(0))
	claimUpTo(p.tree, address+wholePages(size))
	return address
}

func claimUpTo(tree split.Tree, end int64) { tree.Claim(end - tree.Claim(0)) }

// wholePages rounds a size up. A client of a network file system may write back a whole page after changing a part of it,
// and so undo what another client wrote to the rest of the page.
func wholePages(size int64) int64 {
	page := int64(os.Getpagesize())
	return (size + page - 1) / page * page
}
