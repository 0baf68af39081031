package hdf5io

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// maxChunkSize keeps a chunk, even one that filters have enlarged, within the 32 bits of its size.
const maxChunkSize = math.MaxInt32

// DatasetSpec describes a chunked dataset. A row is one step along its first axis, which is unlimited.
type DatasetSpec struct {
	Type Datatype
	// Dims is the lengths of the other axes, each at least 1.
	Dims []int64
	// ChunkRows is the rows in a chunk, which must come to under 2 GiB.
	// A dataset that ends up with fewer, but not none, gets a chunk of just its length.
	ChunkRows int64
	Filters   Filters
	// OnChunk, if not nil, is called once for each chunk with its rows as a reader will get them, without padding.
	// Calls come in any order and concurrently, and must not change or keep rows.
	// A variable-length element appears as its reference, which depends on where its bytes were put.
	OnChunk func(index int64, rows []byte)
}

// DatasetWriter is a chunked dataset that is being written.
type DatasetWriter struct {
	node
	spec     DatasetSpec
	pipeline pipeline
	rowSize  int64
	writing  atomic.Int32 // the writes under way
	finish   sync.Once
	old      *Dataset // what Reopen found, until it is continued; the file's mutex guards it

	mu         sync.Mutex // guards the fields below, and is never held while filtering or writing
	rows       int64
	written    spans
	pending    []pendingChunk // sorted by index
	chunks     []chunk        // those in the file, in any order
	finished   bool
	worstError float64
}

func (d *DatasetWriter) configure(spec DatasetSpec) error {
	chunkShape := slices.Concat([]int64{spec.ChunkRows}, spec.Dims)
	size, ok := byteSize(spec.Type, chunkShape)
	switch {
	case spec.Type == Datatype{}:
		return errors.New("no datatype")
	case spec.Type.class == classFixedString:
		return unsupported("writing fixed-length strings")
	case len(chunkShape) > maxRank:
		return fmt.Errorf("%d dimensions, over HDF5's limit of %d", len(chunkShape), maxRank)
	case !ok || size == 0 || size > maxChunkSize:
		return fmt.Errorf("a chunk of shape %v is empty or not under 2 GiB", chunkShape)
	}
	p, err := spec.Filters.pipeline(spec.Type, chunkShape)
	if err != nil {
		return err
	}
	spec.Dims = chunkShape[1:]
	d.spec = spec
	d.rowSize = size / spec.ChunkRows
	d.pipeline = p
	return nil
}

// Extend reserves rows at the end and returns the first of them. Each must then be written once.
// An impossible count, or a call after Finish, fails the whole file.
func (d *DatasetWriter) Extend(rows int64) (start int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	start = d.rows
	switch {
	case rows < 0 || rows > math.MaxInt64/d.rowSize-d.spec.ChunkRows-start:
		_ = d.file.out.fail(fmt.Errorf("%s: cannot extend by %d rows", d.path, rows))
	case rows > 0 && d.finished:
		_ = d.file.out.fail(fmt.Errorf("%s: extended after it was finished", d.path))
	default:
		d.rows += rows
	}
	return start
}

// WriteAt fills reserved rows from start on. The data is whole rows of little-endian elements, and is
// neither changed nor kept. Calls for disjoint rows may come in any order and concurrently:
// each filters and writes, on its own goroutine, the chunks that it completes.
func (d *DatasetWriter) WriteAt(start int64, data []byte) error {
	if err := d.checkFixedRows(data); err != nil {
		return within(d.path, err)
	}
	return d.writeStored(start, data)
}

// writeStored is WriteAt for rows as a chunk holds them.
func (d *DatasetWriter) writeStored(start int64, data []byte) error {
	if err := d.begin(start, len(data)); err != nil {
		return within(d.path, err)
	}
	defer d.writing.Add(-1)
	return within(d.path, d.fill(start, data))
}

// Append reserves rows and fills them. It spreads a large buffer over the cores.
func (d *DatasetWriter) Append(data []byte) error {
	const smallestShare = 256 << 10
	if err := d.checkFixedRows(data); err != nil {
		return within(d.path, err)
	}
	rows := int64(len(data)) / d.rowSize
	start := d.Extend(rows)
	shareRows := d.spec.ChunkRows * max(1, smallestShare/(d.spec.ChunkRows*d.rowSize))
	if rows <= shareRows {
		return d.WriteAt(start, data)
	}
	var writes errgroup.Group
	writes.SetLimit(runtime.GOMAXPROCS(0))
	for done := int64(0); done < rows; {
		row := start + done
		n := min(rows-done, shareRows-row%shareRows)
		share := data[done*d.rowSize:][:n*d.rowSize]
		writes.Go(func() error { return d.WriteAt(row, share) })
		done += n
	}
	return writes.Wait()
}

func (d *DatasetWriter) checkFixedRows(data []byte) error {
	if d.spec.Type.IsVarLen() {
		return errors.New("variable-length elements need WriteVarLenAt")
	}
	return checkWholeRows(len(data), d.rowSize)
}

func checkWholeRows(size int, rowSize int64) error {
	if size > 0 && (rowSize == 0 || int64(size)%rowSize != 0) {
		return fmt.Errorf("%d bytes are not whole rows of %d", size, rowSize)
	}
	return nil
}

// begin marks the rows of a write as taken, and counts the write as under way.
func (d *DatasetWriter) begin(start int64, size int) error {
	if err := checkWholeRows(size, d.rowSize); err != nil {
		return err
	}
	if err := d.file.out.err(); err != nil {
		return err
	}
	rows := int64(size) / d.rowSize
	d.mu.Lock()
	defer d.mu.Unlock()
	if start < 0 || start > d.rows-rows {
		return fmt.Errorf("%d rows from row %d are outside the %d reserved", rows, start, d.rows)
	}
	if rows > 0 && !d.written.add(span{start, start + rows}) {
		return fmt.Errorf("some of %d rows from row %d are already written", rows, start)
	}
	d.writing.Add(1)
	return nil
}

// Finish writes the last, partial chunk, once all writes have returned. Close finishes the datasets
// that are left. Rows that were reserved and never written fail the whole file.
func (d *DatasetWriter) Finish() error { return d.finishWith(0) }

// Suspend is Finish for a dataset that is to be continued. It stores the partial chunk without ZFP, so that ZFP can
// compress the chunk once it is full. A partial chunk that Finish gave to ZFP is stored losslessly when it grows,
// because the errors of two passes would add up.
func (d *DatasetWriter) Suspend() error { return d.finishWith(waitingMask) }

func (d *DatasetWriter) finishWith(mask uint32) error {
	d.finish.Do(func() {
		last, err := d.stopWrites()
		last.forcedMask = cmp.Or(last.forcedMask, mask)
		if err == nil && last.rows > 0 {
			err = d.writePending(last)
		}
		if err != nil {
			_ = d.file.out.fail(within(d.path, err))
		}
	})
	return d.file.out.err()
}

// stopWrites ends all writing and returns the partial chunk, if there is one.
func (d *DatasetWriter) stopWrites() (last pendingChunk, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.finished = true
	if d.writing.Load() > 0 {
		return last, errors.New("finished during a write")
	}
	if row := d.written.firstMissing(); row < d.rows {
		return last, fmt.Errorf("row %d of %d was reserved and never written", row, d.rows)
	}
	if len(d.pending) > 0 {
		last = d.pending[0]
		d.pending = nil
	}
	return last, nil
}

func (d *DatasetWriter) rank() int { return 1 + len(d.spec.Dims) }

// storedChunkRows returns the rows in a chunk of the finished dataset.
func (d *DatasetWriter) storedChunkRows() int64 { return d.chunkRowsFor(d.rows) }

func (d *DatasetWriter) chunkRowsFor(rows int64) int64 {
	if rows == 0 {
		return d.spec.ChunkRows
	}
	if d.isLossy() {
		rows += -rows & (zfpBlockSide - 1)
	}
	return min(rows, d.spec.ChunkRows)
}

// description returns the messages that say what the dataset is, given the address of its index.
func (d *DatasetWriter) description(index int64) messages {
	chunk := slices.Concat([]int64{d.storedChunkRows()}, d.spec.Dims, []int64{int64(d.spec.Type.size)})
	shape := slices.Concat([]int64{d.rows}, d.spec.Dims)
	m := datasetMessages(d.spec.Type, shape, layout{class: layoutChunked, place: extent{address: index}, chunk: chunk})
	if len(d.pipeline) > 0 {
		m.add(msgPipeline, d.pipelineFor(chunk[0]).encode())
	}
	return m
}
