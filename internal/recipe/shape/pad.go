package shape

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// maxRowBytes limits one entry of a padded product.
const maxRowBytes = 16 << 20

// Pad asks for one list product to become a fixed array.
type Pad struct {
	// Product is an index into the tree's products.
	Product int
	// Length is how many items each entry gets. Any more are cut off.
	Length int
	// Fill is the decimal number for the places that are left. If it is empty, floats get NaN and all else 0.
	Fill string
}

// Padding is a plan to pad some products. Call [Padding.Survey], and give its result to [Padding.Apply].
type Padding struct {
	source events.Source
	tree   *schema.Tree
	lists  []*list
	// salt keeps the differences in one file's fingerprints from cancelling those in another's.
	salt uint64
}

// list is a product that is being padded.
type list struct {
	Pad
	product *schema.Product
	padded  *schema.Type
	// filler has the type of an item, and one number in each of its columns.
	filler events.Column
	bytes  int64
	// witness is the smallest of the lists that have this one's counter. It stands for them all in the survey.
	witness *list
	// prints is kept by a witness for others.
	prints *blockPrints
}

// CanPad reports whether t is a list of numbers, of fixed arrays, or of records that hold only those and such records.
func CanPad(t *schema.Type) bool {
	if t.Kind != schema.List {
		return false
	}
	for _, inner := range t.Elem.All() {
		if !inner.Kind.IsNumber() && inner.Kind != schema.Record {
			return false
		}
	}
	return true
}

// NewPadding checks that some products can be padded as asked. It reads no values.
func NewPadding(source events.Source, pads []Pad) (*Padding, error) {
	p := &Padding{source: source, tree: source.Schema(), salt: rand.Uint64()}
	witnesses := map[family]*list{}
	for _, pad := range slices.SortedFunc(slices.Values(pads), func(a, b Pad) int { return cmp.Compare(a.Product, b.Product) }) {
		l, err := p.newList(pad)
		if err != nil {
			return nil, fmt.Errorf("cannot pad %q: %w", p.tree.Products[pad.Product].Name, err)
		}
		if best := witnesses[l.family()]; best == nil || l.bytes < best.bytes {
			witnesses[l.family()] = l
		}
		p.lists = append(p.lists, l)
	}
	for _, l := range p.lists {
		l.witness = l
		if l.product.Counter != "" {
			l.witness = witnesses[l.family()]
		}
	}
	return p, nil
}

func (p *Padding) newList(pad Pad) (*list, error) {
	l := &list{Pad: pad, product: &p.tree.Products[pad.Product], bytes: bytesOf(p.source.Streams(pad.Product))}
	t := l.product.Type
	switch {
	case len(p.lists) > 0 && p.lists[len(p.lists)-1].Product == pad.Product:
		return nil, errors.New("it is given twice")
	case !CanPad(t):
		return nil, fmt.Errorf("it is %.200q, not a list of numbers, of fixed arrays or of records of those", t)
	case pad.Length < 1 || pad.Length > maxRowBytes/max(1, widthOf(t.Elem)):
		return nil, fmt.Errorf("the length is %d, and must be from 1 to %d", pad.Length, maxRowBytes/max(1, widthOf(t.Elem)))
	}
	padded := schema.Tree{Path: p.tree.Path, Products: []schema.Product{{Name: l.product.Name, Type: paddedType(t.Elem, pad.Length)}}}
	if err := padded.Validate(); err != nil {
		return nil, err
	}
	l.padded = padded.Products[0].Type
	l.filler = events.NewColumn(t.Elem)
	return l, setFill(&l.filler, pad.Fill)
}

// widthOf returns the bytes in one value of a type that has only numbers and records.
func widthOf(t *schema.Type) (width int) {
	for _, inner := range t.All() {
		if inner.Kind.IsNumber() {
			width += inner.Width()
		}
	}
	return width
}

// paddedType gives each number in an item one more axis. The result is no longer of any C++ class.
func paddedType(item *schema.Type, length int) *schema.Type {
	if item.Kind.IsNumber() {
		return schema.Of(item.Kind, append([]int{length}, item.Dims...)...)
	}
	fields := make([]schema.Field, len(item.Fields))
	for i, f := range item.Fields {
		fields[i] = schema.Field{Name: f.Name, Type: paddedType(f.Type, length)}
	}
	return schema.RecordOf("", fields...)
}

// setFill puts one number in each column of numbers.
func setFill(c *events.Column, fill string) (err error) {
	if kind := c.Type.Kind; kind.IsNumber() {
		if fill == "" && kind.IsFloat() {
			fill = "nan"
		}
		c.Data, err = ParseNumber(cmp.Or(fill, "0"), kind)
		if err != nil {
			return fmt.Errorf("the fill value %q does not fit %v", fill, kind)
		}
	}
	for i := range c.Children {
		if err := setFill(&c.Children[i], fill); err != nil {
			return fmt.Errorf("member %q: %w", c.Type.Fields[i].Name, err)
		}
	}
	return nil
}

// Apply returns the source with its lists padded in their places, and after its products one mask for each collection.
// The tally covers all the entries that will be read.
func (p *Padding) Apply(tally Tally) (events.Source, []Collection) {
	o := newOverlay(p.source)
	for _, l := range p.lists {
		product := &o.tree.Products[l.Product]
		product.Type = l.padded
		product.Class = ""
		product.Counter = ""
		o.computed[l.Product] = p.computedFrom(l, widthOf(l.padded), func(in input) columnReader {
			return &padder{input: in, list: l, check: lengthCheck{padding: p, list: l}}
		})
	}
	collections, smallest := p.collections(tally)
	for i, c := range collections {
		l := smallest[i]
		valid := schema.Product{
			Name: c.Valid, Title: "true where " + c.Products[0] + " and the rest of its collection are not padding",
			Type: schema.Of(schema.Bool, l.Length), Entries: l.product.Entries,
		}
		o.add(valid, p.computedFrom(l, l.Length, func(in input) columnReader { return validReader{in} }))
	}
	return o, collections
}

func (p *Padding) computedFrom(l *list, width int, open func(input) columnReader) computed {
	return computed{
		streams: func() []events.Stream { return withOutput(p.source.Streams(l.Product), l.product.Entries, width) },
		open:    func() columnReader { return open(newInput(p.source, p.tree, l.Product)) },
	}
}
