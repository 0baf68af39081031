package convert

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/serialize"
)

// Dump writes entries as JSON lines: an object for each, with "@tree", "@entry" and the products by name.
// Unless the selection names trees, it dumps the event trees. An object that it names is one line, with "@object".
func Dump(ctx context.Context, w io.Writer, name string, s Selection) error {
	in, c, err := s.open(ctx, name)
	if err != nil {
		return err
	}
	defer in.Close()
	if len(s.Trees) == 0 {
		c.trees = slices.DeleteFunc(c.trees, func(t *tree) bool { return !t.hasEvents })
		c.objects = nil
	}
	out := bufio.NewWriter(w)
	defer out.Flush()
	for _, t := range c.trees {
		in.prefetch(t.source())
		// Lines that are written cannot be taken back, so the types are settled first.
		if err := t.settleForGood(ctx, Resources{}); err != nil {
			return err
		}
		if err := in.conclude(dumpTree(ctx, out, in, t)); err != nil {
			return err
		}
	}
	_, err = in.eachObject(ctx, c.objects, Resources{}, func(o *events.Object) error {
		line := serialize.AppendJSONString([]byte(`{"@object":`), pathOf(o.Path))
		line = serialize.AppendJSON(append(line, `,"value":`...), &o.Value, 0)
		_, err := out.Write(append(line, "}\n"...))
		return err
	})
	if err := in.conclude(err); err != nil {
		return err
	}
	return out.Flush()
}

func dumpTree(ctx context.Context, w io.Writer, in *input, t *tree) error {
	source := t.source()
	s := source.Schema()
	entries := events.Range{End: s.Entries}
	products := make([]int, len(s.Products))
	keys := make([][]byte, len(s.Products))
	for i, name := range uniqueNames(s) {
		products[i] = i
		keys[i] = append(serialize.AppendJSONString([]byte(","), name), ':')
		entries.End = max(entries.End, s.Products[i].Entries) // a product may end before or after its tree
	}
	start := append(serialize.AppendJSONString([]byte(`{"@tree":`), t.path()), `,"@entry":`...)
	var line []byte
	for window, err := range batch.Ordered(ctx, source, products, entries, Resources{}.pipeline()) {
		if err != nil {
			return cmp.Or(ctx.Err(), in.about(err))
		}
		for entry := window.Start; entry < window.End; entry++ {
			line = strconv.AppendInt(append(line[:0], start...), t.entries.Start+entry, 10)
			for i, c := range window.Columns {
				if entry < s.Products[i].Entries {
					line = serialize.AppendJSON(append(line, keys[i]...), c, int(entry-window.Start))
				}
			}
			line = append(line, "}\n"...)
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
	}
	return nil
}
