package layout

import (
	"fmt"
	"sync"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
)

// datasetSpecs describes the datasets that take the rows of a tree: the plan's arrays,
// and then one for the checksums of each that is serialized.
func (o Options) datasetSpecs(p *plan) (specs []hdf5io.DatasetSpec) {
	chunkBytes := o.chunkBytes(len(p.arrays))
	for _, a := range p.arrays {
		rowSize := int64(p.datatypeOf(a).Size() * a.Row.Count())
		specs = append(specs, hdf5io.DatasetSpec{
			Type: p.datatypeOf(a), Dims: dimsOf(a.Row), ChunkRows: max(1, chunkBytes/rowSize), Filters: o.filters(),
		})
	}
	for a, product := range p.zfp {
		useZFP(&specs[a.Index], p.losses[product])
	}
	for range p.serialized {
		specs = append(specs, o.checksumsSpec())
	}
	return specs
}

func (o Options) checksumsSpec() hdf5io.DatasetSpec {
	return hdf5io.DatasetSpec{Type: hdf5io.Uint32, ChunkRows: checksumChunk / checksumSize, Filters: o.filters()}
}

// datasetWriter is a dataset that is being written. Unless its rows are serialized, each chunk is a block with a checksum.
type datasetWriter struct {
	*hdf5io.DatasetWriter
	spec hdf5io.DatasetSpec
	// adoptedError is the worst that ZFP made in the chunks of other ranks.
	adoptedError float64

	mu   sync.Mutex // guards sums, which concurrent stores change
	sums []byte
}

func (d *datasetWriter) prepare(spec hdf5io.DatasetSpec, hasBlocks bool) {
	d.spec = spec
	if hasBlocks {
		d.spec.OnChunk = func(index int64, rows []byte) { d.noteBlock(index, columnar.Checksum(rows)) }
	}
}

func (d *datasetWriter) hasBlocks() bool { return d.spec.OnChunk != nil }

func (d *datasetWriter) create(parent *hdf5io.GroupWriter, name string) (err error) {
	d.DatasetWriter, err = parent.CreateDataset(name, d.spec)
	return err
}

// resume continues a dataset, whose sums are known. The partial block is checked first: it is about to get
// a new checksum, which would hide any damage.
func (d *datasetWriter) resume(parent *hdf5io.GroupWriter, name string) (err error) {
	d.DatasetWriter, err = parent.ContinueDataset(name, d.spec, func(index int64, rows []byte) error {
		if d.hasBlocks() && columnar.Checksum(rows) != le.Uint32(d.sums[index*checksumSize:]) {
			return fmt.Errorf("rows from %d on: %w", index*d.spec.ChunkRows, ErrChecksum)
		}
		return nil
	})
	return err
}

func (d *datasetWriter) adopt(rows int64, chunks []hdf5io.Chunk, checksums []uint32) error {
	first := d.Extend(0) / d.spec.ChunkRows
	if err := d.Adopt(rows, chunks); err != nil || !d.hasBlocks() {
		return err
	}
	for i, sum := range checksums {
		d.noteBlock(first+int64(i), sum)
	}
	return nil
}

func (d *datasetWriter) noteBlock(index int64, sum uint32) {
	at := int(index) * checksumSize
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sums = append(d.sums, make([]byte, max(0, at+checksumSize-len(d.sums)))...)
	le.PutUint32(d.sums[at:], sum)
}

// entry returns what the catalog says of a finished array, given its Items in a [split.Tally].
func (d *datasetWriter) entry(path string, items int64) datasetEntry {
	if d.hasBlocks() {
		return datasetEntry{Path: path, Rows: d.Extend(0), BlockRows: d.spec.ChunkRows, Items: items}
	}
	return datasetEntry{Path: path, Rows: d.Extend(0), BlockRows: 1, Bytes: items}
}
