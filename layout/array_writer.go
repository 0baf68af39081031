package layout

import (
	"sync"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
)

// arrayWriter is a dataset that is being written, with what the catalog will say of it.
type arrayWriter struct {
	dataset *hdf5io.DatasetWriter

	mu    sync.Mutex // guards sums and entry.Bytes, which concurrent stores change
	sums  []byte     // of each block of numbers
	entry datasetEntry
}

func (a *arrayWriter) create(parent *hdf5io.GroupWriter, o *object, chunkBytes int64, filters hdf5io.Filters) (err error) {
	rowSize := int64(datatypeOf(o.array).Size() * o.array.Row.Count())
	spec := hdf5io.DatasetSpec{
		Type: datatypeOf(o.array), Dims: dimsOf(o.array.Row), ChunkRows: max(1, chunkBytes/rowSize), Filters: filters,
	}
	a.entry = datasetEntry{Path: o.array.Path, BlockRows: 1}
	if !spec.Type.IsVarLen() {
		spec.OnChunk, a.entry.BlockRows = a.noteBlock, spec.ChunkRows
	}
	a.dataset, err = parent.CreateDataset(o.name, spec)
	return err
}

// Extend reserves rows and returns the first.
func (a *arrayWriter) Extend(rows int64) int64 {
	a.entry.Rows += rows
	return a.dataset.Extend(rows)
}

// WriteAt fills reserved rows.
func (a *arrayWriter) WriteAt(row int64, data []byte) error { return a.dataset.WriteAt(row, data) }

func (a *arrayWriter) noteBlock(index int64, rows []byte) {
	sum, at := columnar.Checksum(rows), int(index)*checksumSize
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sums = append(a.sums, make([]byte, max(0, at+checksumSize-len(a.sums)))...)
	le.PutUint32(a.sums[at:], sum)
}

func (a *arrayWriter) noteBytes(n int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.entry.Bytes += int64(n)
}

// storeChecksums adds those of the blocks, once the dataset is finished, to those of the tree.
func (a *arrayWriter) storeChecksums(sums *hdf5io.DatasetWriter) error {
	if len(a.sums) == 0 {
		return nil
	}
	a.entry.FirstChecksum = sums.Extend(int64(len(a.sums) / checksumSize))
	return sums.WriteAt(a.entry.FirstChecksum, a.sums)
}
