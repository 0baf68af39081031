package columnar

import (
	"math/bits"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
)

// Blocks is a stored array, which is read and checked a block at a time.
type Blocks struct {
	// Path names the array in errors.
	Path            string
	Rows, BlockRows int64
	// Load appends the rows of one block to dst, and returns the result, even with an error. Both are nil or from pool.Bytes.
	Load func(dst []byte, rows events.Range) ([]byte, error)
}

func (b Blocks) block(index int64) events.Range {
	start := index * b.BlockRows
	return events.Range{Start: start, End: start + min(b.BlockRows, b.Rows-start)}
}

// All yields the rows of each block.
func (b Blocks) All(yield func(events.Range) bool) {
	end := int64(0)
	for i := int64(0); end < b.Rows; i++ {
		rows := b.block(i)
		end = rows.End
		if !yield(rows) {
			return
		}
	}
}

// CheckRange refuses rows that offsets or the schema call for, and that the array does not have.
func (b Blocks) CheckRange(r events.Range) error {
	if r.End > b.Rows {
		return Altered(b.Path, "it has %d rows, but %d are called for", b.Rows, r.End)
	}
	return nil
}

// Stream describes the array of a product with so many entries, by spreading them and its sizes evenly over the blocks.
func (b Blocks) Stream(entries, size, stored int64) events.Stream {
	var stream events.Stream
	for rows := range b.All {
		part := func(total int64) int64 { return Share(total, rows.End, b.Rows) - Share(total, rows.Start, b.Rows) }
		stream = append(stream, events.Segment{End: Share(entries, rows.End, b.Rows), Bytes: part(size), Stored: part(stored)})
	}
	return stream
}

// Share returns total × part ÷ whole, where part is at most whole.
func Share(total, part, whole int64) int64 {
	high, low := bits.Mul64(uint64(total), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return int64(quotient)
}

// The limits of [BlockBytes].
const (
	SmallestBlock = 4 << 10
	LargestBlock  = 256 << 10
)

// BlockBytes returns the size for the blocks of an array that may hold so many bytes in memory.
func BlockBytes(memory int64) int64 {
	// Pooled buffers come in powers of two, so any other size would hold more memory than it uses.
	return 1 << (bits.Len64(uint64(min(max(memory, SmallestBlock), LargestBlock))) - 1)
}

// blockReader keeps a block until its last row has been read.
type blockReader struct {
	Blocks
	width int64
	held  events.Range
	data  []byte // the rows held
}

// read passes the rows of r to use, in order and in pieces that are valid only during the call.
func (b *blockReader) read(r events.Range, use func(rows []byte)) error {
	if err := b.CheckRange(r); err != nil {
		return err
	}
	for row := r.Start; row < r.End; {
		if row < b.held.Start || row >= b.held.End {
			b.release()
			block := b.block(row / b.BlockRows)
			data, err := b.Load(nil, block)
			if err != nil {
				return err
			}
			b.held = block
			b.data = data
		}
		end := min(r.End, b.held.End)
		use(b.data[(row-b.held.Start)*b.width : (end-b.held.Start)*b.width])
		row = end
		if row == b.held.End {
			b.release()
		}
	}
	return nil
}

// appendTo adds the rows of r to the Data of a column. Whole blocks go straight there.
func (b *blockReader) appendTo(c *events.Column, r events.Range) error {
	err := b.CheckRange(r)
	for err == nil && r.Len() > 0 {
		block := b.block(r.Start / b.BlockRows)
		part := events.Range{Start: r.Start, End: min(r.End, block.End)}
		r.Start = part.End
		if part == block {
			c.Data, err = b.Load(c.Data, block)
		} else {
			err = b.read(part, func(data []byte) { copy(c.Grow(len(data)), data) })
		}
	}
	return err
}

func (b *blockReader) release() {
	pool.Bytes.Put(b.data)
	b.held = events.Range{}
	b.data = nil
}
