package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// source is the [events.Source] of one item.
type source struct {
	dir  *Dir
	item item
	plan *plan
}

func (s *source) Schema() *schema.Tree { return s.item.Schema }

// Streams describes each file of a product, offsets that it shares included. Entry boundaries within lists are estimates.
func (s *source) Streams(product int) (streams []events.Stream) {
	for _, a := range s.plan.nodes[product].Arrays(nil) {
		f := s.stored(a)
		streams = append(streams, f.blocks().Stream(s.item.Schema.Products[product].Entries, f.size()-f.start, f.size()))
	}
	return streams
}

func (s *source) NewReader(products []int) events.Reader {
	return columnar.NewReader(s.item.Schema, products, func(product int) (columnar.ProductReader, error) {
		return columnar.NewColumnReader(&s.plan.nodes[product], func(a *columnar.Array) columnar.Blocks { return s.stored(a).blocks() }), nil
	})
}

// storedFile is a file, or a link to one, with what is needed to check it. It belongs to one goroutine.
type storedFile struct {
	*file
	path          string
	entry         *arrayEntry
	folder        folder
	skipChecksums bool
	headerChecked bool
}

func (s *source) stored(a *columnar.Array) *storedFile {
	return &storedFile{
		file: s.plan.files[a.Index], path: a.Path, entry: &s.item.Arrays[a.Index],
		folder: s.dir.folder, skipChecksums: s.dir.options.SkipChecksums,
	}
}

func (f *storedFile) size() int64 { return f.start + f.entry.Rows*f.width() }

func (f *storedFile) blocks() columnar.Blocks {
	return columnar.Blocks{Path: f.path, Rows: f.entry.Rows, BlockRows: f.entry.BlockRows, Load: f.load}
}

// open calls use on the file, if it has the size and the header that it was written with.
func (f *storedFile) open(use func(*os.File) error) error {
	return f.folder.read(f.path, func(opened *os.File, size int64) error {
		if size != f.size() {
			return columnar.Altered(f.path, "it has %d bytes, and had %d", size, f.size())
		}
		if !f.headerChecked {
			header := make([]byte, f.start)
			if _, err := opened.ReadAt(header, 0); err != nil {
				return err
			}
			f.headerChecked = bytes.Equal(header, f.header(f.entry.Rows))
			if !f.headerChecked {
				return columnar.Altered(f.path, "its header is not that of %d rows of %v", f.entry.Rows, f.Row)
			}
		}
		return use(opened)
	})
}

func (f *storedFile) load(dst []byte, block events.Range) ([]byte, error) {
	start := len(dst)
	err := f.open(func(opened *os.File) (err error) {
		dst, err = f.appendRows(dst, opened, block)
		return err
	})
	want := binary.LittleEndian.Uint32(f.entry.Checksums[block.Start/f.entry.BlockRows*checksumSize:])
	if err == nil && !f.skipChecksums && columnar.Checksum(dst[start:]) != want {
		return dst, fmt.Errorf("%s: rows %d to %d: %w", f.path, block.Start, block.End-1, ErrChecksum)
	}
	return dst, err
}

// appendRows appends rows to dst, which is nil or from pool.Bytes.
func (f *file) appendRows(dst []byte, opened *os.File, rows events.Range) ([]byte, error) {
	start := len(dst)
	dst = pool.Bytes.Extend(dst, int(rows.Len()*f.width()))
	_, err := opened.ReadAt(dst[start:], f.start+rows.Start*f.width())
	return dst, err
}
