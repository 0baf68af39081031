package collective

import (
	"io"
	"strconv"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/wholefile"
)

// part is a rank's chunks or heap, made before their place in the output is known. It is a temporary HDF5 file, whose data
// is then copied to the output. Adding the address of the copy to the part's own addresses makes them valid there.
type part struct {
	file   wholefile.Scratch
	writer *hdf5io.Writer
	// start is where the data begins, after the room for a superblock.
	start int64
}

func newPart(dir string) *part {
	p := &part{file: wholefile.Scratch{Dir: dir}}
	p.writer = hdf5io.NewWriter(&p.file)
	p.start = p.writer.Claim(0)
	return p
}

// newDataset starts a dataset after some chunks that are never read. A dataset's first chunk may be cut short,
// so rows that are not at the start of the output need such a chunk before them.
func (p *part) newDataset(index int, spec hdf5io.DatasetSpec, skippedChunks int64) (*hdf5io.DatasetWriter, error) {
	d, err := p.writer.Root().CreateDataset(strconv.Itoa(index), spec)
	if err != nil {
		return nil, err
	}
	return d, d.Adopt(skippedChunks*spec.ChunkRows, make([]hdf5io.Chunk, skippedChunks))
}

// finish returns the room that the part needs in the output, once its datasets are finished.
func (p *part) finish() (size int64, err error) {
	size = p.writer.Claim(0)
	if size == p.start {
		return 0, nil
	}
	return size, p.writer.Close()
}

// copyTo copies the data of a finished part of a size to the room that begins at an address.
func (p *part) copyTo(output io.WriterAt, address, size int64) error {
	const bufferSize = 1 << 20
	length := size - p.start
	if length <= 0 {
		return nil
	}
	buffer := pool.Bytes.Get(int(min(length, bufferSize)))
	defer pool.Bytes.Put(buffer)
	copied, err := io.CopyBuffer(io.NewOffsetWriter(output, address+p.start), io.NewSectionReader(&p.file, p.start, length), buffer)
	if err == nil && copied < length {
		return io.ErrUnexpectedEOF
	}
	return err
}
