package collective

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/split"
	"example.org/root2h5/internal/store/wholefile"
)

// spool holds a rank's rows of one tree until their place is known.
type spool struct {
	rows wholefile.Scratch
	end  atomic.Int64 // of rows
	// heap has the bytes of variable-length rows, as the file will hold them. Among the rows are references to them.
	heap *part
	// heapAddress is where the heap goes in the file, once that is known.
	heapAddress int64
	datasets    []*spooled
}

func newSpool(dir string) *spool {
	return &spool{rows: wholefile.Scratch{Dir: dir}, heap: newPart(dir)}
}

func (s *spool) add(spec hdf5io.DatasetSpec) split.RowWriter {
	d := &spooled{spool: s, spec: spec, rowSize: int64(spec.Type.Size())}
	for _, length := range spec.Dims {
		d.rowSize *= length
	}
	s.datasets = append(s.datasets, d)
	return d
}

func (s *spool) close() {
	s.rows.Close()
	s.heap.file.Close()
}

// spooled is a rank's rows of one dataset, which count from 0.
type spooled struct {
	spool   *spool
	spec    hdf5io.DatasetSpec
	rowSize int64
	rows    int64
	// shift is added to each offset when it is read back.
	shift int64

	mu   sync.Mutex // guards runs, which concurrent stores add to
	runs []run
}

// run is the rows from start up to end, which lie at an offset in the spool.
type run struct{ start, end, offset int64 }

func (d *spooled) Extend(rows int64) int64 {
	d.rows += rows
	return d.rows - rows
}

func (d *spooled) WriteAt(start int64, data []byte) error {
	size := int64(len(data))
	offset := d.spool.end.Add(size) - size
	if _, err := d.spool.rows.WriteAt(data, offset); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.runs = append(d.runs, run{start, start + size/d.rowSize, offset})
	return nil
}

func (d *spooled) WriteVarLenAt(start int64, data []byte, ends []int64) error {
	refs := pool.Bytes.Get(len(ends) * d.spec.Type.Size())
	defer pool.Bytes.Put(refs)
	if err := d.spool.heap.writer.StoreVarLen(d.spec.Type, refs, data, ends); err != nil {
		return err
	}
	return d.WriteAt(start, refs)
}

// seal readies the rows for reading, unless some are missing.
func (d *spooled) seal() error {
	slices.SortFunc(d.runs, func(a, b run) int { return cmp.Compare(a.start, b.start) })
	stored := int64(0)
	for _, r := range d.runs {
		stored += r.end - r.start
	}
	if stored != d.rows {
		return fmt.Errorf("%d rows of a dataset were appended, and %d stored", d.rows, stored)
	}
	return nil
}

// read fills dst with the rows from start on, and shifts them if they are offsets.
func (d *spooled) read(start int64, dst []byte) error {
	i := sort.Search(len(d.runs), func(i int) bool { return d.runs[i].end > start })
	for rest := dst; len(rest) > 0; i++ {
		r := d.runs[i]
		size := min(int64(len(rest)), (r.end-start)*d.rowSize)
		if _, err := d.spool.rows.ReadAt(rest[:size], r.offset+(start-r.start)*d.rowSize); err != nil {
			return err
		}
		start = r.end
		rest = rest[size:]
	}
	if d.shift == 0 {
		return nil
	}
	for offset := range slices.Chunk(dst, int(d.rowSize)) {
		binary.LittleEndian.PutUint64(offset, binary.LittleEndian.Uint64(offset)+uint64(d.shift))
	}
	return nil
}

// head returns how many of the rows, if the first is at start in the file, belong to a chunk that begins before it.
func head(start, rows, chunkRows int64) int64 {
	return min(rows, (chunkRows-start%chunkRows)%chunkRows)
}
