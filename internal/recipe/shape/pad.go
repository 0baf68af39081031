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

// Pad asks for one list product to become a fixed array.
type Pad struct {
	// Product is an index into the tree's products.
	Product int
	// Length is how many items each entry gets. Any more are cut off.
	Length int
	// Fill is the decimal number for the places that are left. If it is empty, floats get NaN and all else 0.
	Fill string
	// Members, if not nil, are the members to pad, from [MembersToPad]. The others stay lists.
	Members []string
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
	*padLayout
	bytes int64
	// witness is the smallest of the lists that have this one's counter and Length. It stands for them all in the survey,
	// and a reader compares their lengths with its own.
	witness *list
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
	if len(p.lists) > 0 && p.lists[len(p.lists)-1].Product == pad.Product {
		return nil, errors.New("it is given twice")
	}
	product := &p.tree.Products[pad.Product]
	layout, err := newPadLayout(product, pad)
	return &list{Pad: pad, product: product, padLayout: layout, bytes: bytesOf(p.source.Streams(pad.Product))}, err
}

// Apply returns the source with its lists padded in their places, and after its products one mask for each collection.
// The tally covers all the entries that will be read.
func (p *Padding) Apply(tally Tally) (events.Source, []Collection) { return p.apply(tally) }

func (p *Padding) apply(tally Tally) (*padded, []Collection) {
	v := &padded{padding: p, tree: *p.tree, lists: map[int]*list{}, cutOff: map[int]*int64{}}
	v.tree.Products = slices.Clone(v.tree.Products)
	for _, l := range p.lists {
		product := &v.tree.Products[l.Product]
		product.Type = l.padded
		product.Class = ""
		product.Counter = ""
		v.lists[l.Product] = l
	}
	collections, smallest := p.collections(tally)
	for i, c := range collections {
		l := smallest[i]
		v.lists[len(v.tree.Products)] = l
		v.tree.Products = append(v.tree.Products, schema.Product{
			Name: c.Valid, Title: "true where " + c.Products[0] + " and the rest of its collection are not padding",
			Type: schema.Of(schema.Bool, l.Length), Entries: l.product.Entries,
		})
	}
	return v, collections
}

// NeedsSurvey reports whether only the values can tell which lists share a mask. They need not be read for that if the
// lists that are named alike have one counter.
func (p *Padding) NeedsSurvey() bool {
	witnesses := map[string]*list{} // by prefix
	for _, l := range p.lists {
		prefix := schema.Prefix(l.product.Name)
		if other := witnesses[prefix]; other != nil && other != l.witness {
			return true
		}
		witnesses[prefix] = l.witness
	}
	return false
}

// Collections returns what [Padding.Apply] does, with no CutOff, where [Padding.NeedsSurvey] is false. It reads nothing.
func (p *Padding) Collections() []Collection {
	collections, _ := p.collections(make(Tally, 2*len(p.lists)))
	return collections
}

// ApplyCounting is [Padding.Apply] without a survey, which saves a pass. It takes the result of [Padding.Collections].
// The CutOff of each collection grows as its mask is read, so read each entry once, and look at CutOff afterwards.
func (p *Padding) ApplyCounting(collections []Collection) events.Source {
	v, _ := p.apply(make(Tally, 2*len(p.lists)))
	for i := range collections {
		v.cutOff[len(p.tree.Products)+i] = &collections[i].CutOff
	}
	return v
}
