package layout

import (
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
)

// A blob is bytes in a compressed dataset that carries their checksum. It is written and read as a stream,
// since the catalog of many histograms is far larger than what is kept of it in memory.

// blobReadSize is how much is read at once, unless a chunk is larger.
const blobReadSize = 1 << 20

// blobReader reads a blob. The checksum is compared at the end, so the bytes are sound only once io.EOF has come.
type blobReader struct {
	dataset *hdf5io.Dataset
	want    any // the attribute with the checksum
	sum     uint32
	next    int64 // the first row that has not been loaded
	buffer  []byte
	unread  []byte // the end of buffer
	err     error
}

func openBlob(group *hdf5io.Group, path string) (*blobReader, error) {
	d, err := group.Dataset(path)
	if err != nil {
		return nil, err
	}
	want, err := d.Attr(checksumAttr)
	if err != nil {
		return nil, err
	}
	if d.Type() != hdf5io.Uint8 || len(d.Shape()) != 1 {
		return nil, fmt.Errorf("%s: %w", d.Path(), ErrChecksum)
	}
	if err := checkCouldHold(d, d.Rows()); err != nil {
		return nil, err
	}
	return &blobReader{dataset: d, want: want}, nil
}

func (b *blobReader) Read(p []byte) (int, error) {
	if len(b.unread) == 0 && b.err == nil {
		b.err = b.load()
	}
	if b.err != nil {
		return 0, b.err
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

func (b *blobReader) load() error {
	step := slices.Max(append(b.dataset.ChunkShape(), blobReadSize))
	size := int(min(step, b.dataset.Rows()-b.next))
	if size == 0 {
		if b.want != b.sum {
			return fmt.Errorf("%s: %w", b.dataset.Path(), ErrChecksum)
		}
		return io.EOF
	}
	b.buffer = slices.Grow(b.buffer[:0], size)[:size]
	if err := b.dataset.ReadAt(b.next, b.buffer); err != nil {
		return err
	}
	b.sum = crc32.Update(b.sum, columnar.Castagnoli, b.buffer)
	b.next += int64(size)
	b.unread = b.buffer
	return nil
}

func readBlob(group *hdf5io.Group, path string) ([]byte, error) {
	blob, err := openBlob(group, path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(blob)
	if err != nil {
		return nil, err
	}
	return data, nil
}
