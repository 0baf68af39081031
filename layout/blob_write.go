package layout

import (
	"bytes"
	"hash/crc32"
	"io"
	"slices"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
)

// blobSpec has small chunks, since an append writes again each chunk that has changed. They are still twice deflate's window.
var blobSpec = hdf5io.DatasetSpec{
	Type: hdf5io.Uint8, ChunkRows: 64 << 10, Filters: hdf5io.Filters{Compression: hdf5io.Compression{Codec: hdf5io.Deflate, Level: 5}},
}

// writeBlob stores what write produces, in place of any blob before it. The path is that of the group in the file.
func (w *Writer) writeBlob(group *hdf5io.GroupWriter, path, name string, write func(io.Writer) error) error {
	if err := vacate(group, name); err != nil {
		return err
	}
	d, err := group.CreateDataset(name, blobSpec)
	if err != nil {
		return err
	}
	blob := blobWriter{dataset: d}
	if w.old.file != nil {
		blob.follow(w.old.file, path+"/"+name)
	}
	sum := crc32.New(columnar.Castagnoli)
	if err := write(io.MultiWriter(sum, &blob)); err != nil {
		return err
	}
	if err := blob.flush(); err != nil {
		return err
	}
	return d.SetAttr(checksumAttr, sum.Sum32())
}

// blobWriter cuts a stream into chunks. A chunk that the old blob has at the same place stays where it is in the file.
type blobWriter struct {
	dataset *hdf5io.DatasetWriter
	pending []byte
	// old is the blob that is replaced, and oldChunks its chunks. They are nil if no chunk can be kept.
	old       *hdf5io.Dataset
	oldChunks []hdf5io.Chunk
	oldBytes  []byte
}

// follow looks for the old blob. Without one that is stored alike, every chunk is written.
func (b *blobWriter) follow(f *File, path string) {
	old, err := f.root.Dataset(path)
	if err != nil || old.Filters() != blobSpec.Filters || !slices.Equal(old.ChunkShape(), []int64{min(old.Rows(), blobSpec.ChunkRows)}) {
		return
	}
	b.old = old
	b.oldChunks = old.Chunks()
}

func (b *blobWriter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := min(len(rest), int(blobSpec.ChunkRows)-len(b.pending))
		b.pending = append(b.pending, rest[:n]...)
		rest = rest[n:]
		if len(b.pending) < int(blobSpec.ChunkRows) {
			break
		}
		if err := b.flush(); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

// flush stores the pending bytes, which are a whole chunk or the end of the blob.
func (b *blobWriter) flush() error {
	chunk := b.pending
	b.pending = b.pending[:0]
	start := b.dataset.Extend(0)
	if !b.isUnchanged(start, chunk) {
		return b.dataset.Append(chunk)
	}
	index := start / blobSpec.ChunkRows
	return b.dataset.Adopt(int64(len(chunk)), b.oldChunks[index:index+1])
}

// isUnchanged reports whether the old blob's chunk at start has just these bytes.
func (b *blobWriter) isUnchanged(start int64, chunk []byte) bool {
	if start/blobSpec.ChunkRows >= int64(len(b.oldChunks)) || min(b.old.Rows()-start, blobSpec.ChunkRows) != int64(len(chunk)) {
		return false
	}
	b.oldBytes = slices.Grow(b.oldBytes[:0], len(chunk))[:len(chunk)]
	return b.old.ReadAt(start, b.oldBytes) == nil && bytes.Equal(b.oldBytes, chunk)
}
