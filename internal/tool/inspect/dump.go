package inspect

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"strconv"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

// Dump writes entries as JSON lines: an object for each, with "@tree", "@entry" and the products by name. "@entry" counts
// through all the inputs, before any cut. With several inputs there is also "@file".
//
// Unless the selection names trees, it dumps the event trees. An object that it names is one line, with "@object".
func Dump(ctx context.Context, w io.Writer, inputs []string, reading record.Reading, resources job.Resources) error {
	out := bufio.NewWriter(w)
	defer out.Flush()
	printed := map[[2]int]int64{} // a second attempt goes on where the first stopped
	options := dataset.Options{Resources: resources, OnlyEvents: len(reading.Selection.Trees) == 0}
	err := dataset.Use(ctx, inputs, reading, options, func(d *dataset.Dataset) error {
		if err := d.TryTypes(ctx, mayChangeForm); err != nil {
			return err
		}
		for i, t := range d.Trees {
			p := &printer{w: out, options: resources.Pipeline(), printed: printed, tree: i}
			if err := p.printTree(ctx, t, len(inputs) > 1); err != nil {
				return err
			}
		}
		return d.EachObject(ctx, func(o *events.Object) error {
			line := serialize.AppendJSONString([]byte(`{"@object":`), input.JoinPath(o.Path))
			line = serialize.AppendJSON(append(line, `,"value":`...), &o.Value, 0)
			_, err := out.Write(append(line, "}\n"...))
			return err
		})
	})
	return cmp.Or(err, out.Flush())
}

// mayChangeForm reports whether a late entry of a sound file can change how the earlier ones of a product are written.
// Lines cannot be taken back, so such a product is read twice. Numbers and counted arrays of them are read once.
func mayChangeForm(p schema.Product) bool {
	isCountedArray := p.Counter != "" && p.Type.Elem.Kind.IsNumber()
	return !p.Type.Kind.IsNumber() && !isCountedArray
}

func (p *printer) printTree(ctx context.Context, t *dataset.Tree, namesFiles bool) error {
	p.entriesBefore = map[*dataset.Part]int64{}
	for _, name := range input.UniqueNames(t.Schema()) {
		p.keys = append(p.keys, append(serialize.AppendJSONString([]byte(","), name), ':'))
	}
	for _, product := range t.Schema().Products {
		p.values = append(p.values, serialize.NewJSONAppender(product.Type))
	}
	var entries int64
	for _, part := range t.Parts {
		p.entriesBefore[part] = entries
		entries += part.AllEntries
	}
	for i, step := range t.WholeParts() {
		p.part = i
		start := serialize.AppendJSONString([]byte(`{"@tree":`), t.Path())
		if namesFiles {
			start = serialize.AppendJSONString(append(start, `,"@file":`...), step.Part.Name)
		}
		start = append(start, `,"@entry":`...)
		if err := t.Read(ctx, step, func(rows events.Source) error { return p.print(ctx, start, step.Part, rows) }); err != nil {
			return err
		}
	}
	return nil
}

// printer writes the lines of one tree.
type printer struct {
	w       io.Writer
	options batch.Options
	// keys has what stands before the value of each product, and values has what writes that value.
	keys   [][]byte
	values []serialize.JSONAppender
	// entriesBefore counts the entries of the inputs before each part's.
	entriesBefore map[*dataset.Part]int64
	// printed has the number of rows that are written, by the indices of tree and part.
	printed    map[[2]int]int64
	tree, part int
	// lineBytes is the mean length of the latest lines.
	lineBytes int64
}

// print writes the rows of a part that are not written yet, each after the same start.
func (p *printer) print(ctx context.Context, start []byte, part *dataset.Part, rows events.Source) error {
	s := rows.Schema()
	place := [2]int{p.tree, p.part}
	all := events.Range{Start: p.printed[place], End: s.Entries}
	for _, product := range s.Products {
		all.End = max(all.End, product.Entries) // a product may end before or after its tree
	}
	first := p.entriesBefore[part]
	for window, err := range batch.Ordered(ctx, rows, events.AllProducts(rows), all, p.options) {
		if err != nil {
			return err
		}
		err = p.printRows(window.Range, func(text []byte, row int64) []byte {
			text = strconv.AppendInt(append(text, start...), first+part.EntryOf(row), 10)
			for i, column := range window.Columns {
				if row < s.Products[i].Entries {
					text = p.values[i](append(text, p.keys[i]...), column, int(row-window.Start))
				}
			}
			return append(text, "}\n"...)
		})
		if err != nil {
			return err
		}
		p.printed[place] = window.End
	}
	return nil
}

// printRows formats blocks of lines on all threads, and writes them in order.
func (p *printer) printRows(rows events.Range, appendLine func(text []byte, row int64) []byte) error {
	const blockBytes = 256 << 10
	if p.lineBytes == 0 {
		p.lineBytes = int64(len(appendLine(nil, rows.Start)))
	}
	lines := max(1, blockBytes/p.lineBytes)
	var written int64
	err := parallel.InOrder(p.options.Threads, int((rows.Len()-1)/lines+1), func(block int) ([]byte, error) {
		text := pool.Bytes.Get(2 * blockBytes)[:0]
		first := rows.Start + int64(block)*lines
		for row := first; row < min(first+lines, rows.End); row++ {
			text = appendLine(text, row)
		}
		return text, nil
	}, func(_ int, text []byte) error {
		defer pool.Bytes.Put(text)
		written += int64(len(text))
		_, err := p.w.Write(text)
		return err
	})
	p.lineBytes = written / rows.Len()
	return err
}
