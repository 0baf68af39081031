package arrowio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Copy appends all rows to a sink that was made for [Reader.Schema], and returns the number of entries with which to
// close the sink. It leaves the sink open. It can be called only once.
//
// Small record batches are joined and large ones divided, and other goroutines store them meanwhile. The memory that
// this takes is one record batch and ReadOptions.Batch.Memory. The context does not interrupt a read that is blocked.
// If the stream was cut short, the error matches io.ErrUnexpectedEOF.
func (r *Reader) Copy(ctx context.Context, sink events.Sink) (entries int64, err error) {
	if r.wasCopied {
		return 0, errors.New("the Arrow stream has been read already")
	}
	r.wasCopied = true
	c := newCopier(r, sink)
	stores, running := errgroup.WithContext(ctx)
	stores.SetLimit(c.threads)
	c.stores = stores
	err = c.copyAll(running)
	if err := cmp.Or(stores.Wait(), err); err != nil {
		return 0, err
	}
	if c.copied == r.rows {
		return r.tree.Entries, nil // which is fewer if a product is longer than its tree
	}
	return c.copied, nil
}

// copier is the state of one Copy.
type copier struct {
	*Reader
	sink    events.Sink
	stores  *errgroup.Group
	threads int
	// pending has, for each group of products, the entries that the sink has not been given yet.
	// They are stored when they reach batchBytes.
	pending    []*events.Batch
	batchBytes int64
	// copied counts the rows of the record batches before the present one.
	copied int64
}

func newCopier(r *Reader, sink events.Sink) *copier {
	const defaultMemory, largestBatch = 96 << 20, 4 << 20
	c := &copier{Reader: r, sink: sink, threads: cmp.Or(r.options.Batch.Threads, runtime.GOMAXPROCS(0))}
	for _, group := range r.tree.Groups() {
		c.pending = append(c.pending, events.NewBatch(r.decoded, group))
	}
	// A batch may pass its size by one step, and its storage may be twice what it holds.
	const slack = 4
	memory := cmp.Or(r.options.Batch.Memory, defaultMemory)
	c.batchBytes = max(1, min(largestBatch, memory/int64(slack*(len(c.pending)+c.threads))))
	return c
}

func (c *copier) copyAll(ctx context.Context) error {
	for c.record != nil {
		for group := range c.pending {
			if err := c.copyGroup(ctx, group); err != nil {
				return err
			}
		}
		c.copied += c.record.NumRows()
		if err := cmp.Or(ctx.Err(), c.next()); err != nil {
			return err
		}
	}
	for group := range c.pending {
		if err := c.store(group); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// copyGroup takes one group's columns of the record batch, in steps of about batchBytes.
func (c *copier) copyGroup(ctx context.Context, group int) error {
	rows := int(c.record.NumRows())
	step := 64 // until the size of a row is known
	for start := 0; start < rows; {
		if err := ctx.Err(); err != nil {
			return err
		}
		end := start + min(step, rows-start)
		d := c.newDecoder()
		if err := c.appendStep(d, c.pending[group], start, end); err != nil {
			return err
		}
		rowBytes := 1 + (d.limit-d.budget)/int64(end-start)
		step = int(max(1, min(c.batchBytes/rowBytes, 16*int64(step))))
		start = end
		if sizeOf(c.pending[group]) >= c.batchBytes {
			if err := c.store(group); err != nil {
				return err
			}
		}
	}
	return nil
}

func sizeOf(b *events.Batch) (bytes int64) {
	for i := range b.Columns {
		bytes += b.Columns[i].Size()
	}
	return bytes
}

// appendStep appends some rows of the record batch to a batch.
func (c *copier) appendStep(d *decoder, b *events.Batch, start, end int) error {
	added := 0
	for i, product := range b.Products {
		var err error
		count := end - start
		if c.padded[product] {
			isOver := b.End < c.copied+int64(start)
			count, err = c.appendPadded(d, &b.Columns[i], product, start, end)
			if err == nil && isOver && count > 0 {
				err = errValueAfterPadding
			}
		} else {
			err = d.decode(&b.Columns[i], c.record.Column(product), start, end)
		}
		if err == nil && i > 0 && count != added {
			err = errors.New("its metadata puts it in a group with columns of another length")
		}
		if err != nil {
			return c.about(product, err, start, end)
		}
		added = count
	}
	b.End += int64(added)
	return nil
}

var errValueAfterPadding = errors.New("its metadata says that it ends with nulls, but a value follows a null")

// appendPadded appends the rows before the first null, and returns their number.
func (c *copier) appendPadded(d *decoder, to *events.Column, product, start, end int) (int, error) {
	optionals := events.NewColumn(schema.OptionalOf(to.Type))
	defer optionals.Release()
	if err := d.decode(&optionals, c.record.Column(product), start, end); err != nil {
		return 0, err
	}
	if err := checkOptional(&optionals); err != nil {
		return 0, err
	}
	count := int(optionals.Total())
	if optionals.Offset(count) != int64(count) {
		return 0, errValueAfterPadding
	}
	to.AppendRows(optionals.Items(), 0, count)
	return count, nil
}

// about names the column and the rows of the record batch in which an error lies.
func (c *copier) about(product int, err error, start, end int) error {
	name := c.record.ColumnName(product)
	place := fmt.Sprintf("column %q: rows %d to %d", name, c.copied+int64(start), c.copied+int64(end)-1)
	if null, ok := errors.AsType[*nullError](within(name, err)); ok {
		path := strings.TrimPrefix(null.path, "/")
		return fmt.Errorf("%s: %q has a null, and had none in the first record batch; name it in ReadOptions.Optional%.0w",
			place, path, ErrLateNull)
	}
	return fmt.Errorf("%s: %w", place, err)
}

// store gives a group's pending entries to the sink. It waits while all threads are storing.
func (c *copier) store(group int) error {
	b := c.pending[group]
	if b.Len() == 0 {
		return nil
	}
	if err := c.checkCounters(b); err != nil {
		return err
	}
	c.pending[group] = events.NewBatch(c.decoded, b.Products)
	c.pending[group].Range = events.Range{Start: b.End, End: b.End}
	store, err := c.sink.Append(b)
	if err != nil {
		return err
	}
	c.stores.Go(func() error {
		defer b.Release()
		return store()
	})
	return nil
}

// checkCounters requires the lists that share a counter to have the same lengths, since a sink stores those only once.
func (c *copier) checkCounters(b *events.Batch) error {
	first := &c.tree.Products[b.Products[0]]
	for i, product := range b.Products {
		if p := &c.tree.Products[product]; p.SharesLengths() && !b.Columns[i].SameEnds(&b.Columns[0]) {
			return fmt.Errorf("the columns %q and %q have the counter %q in their metadata, but lists of different lengths",
				first.Name, p.Name, p.Counter)
		}
	}
	return nil
}
