package layout

import (
	"fmt"
	"strings"

	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// Layout is a way to arrange a tree's products as HDF5 objects.
type Layout uint8

const (
	// Columns stores each member as a typed dataset, following LEGEND's LH5 convention.
	Columns Layout = iota
	// Products stores each product as one dataset, with one serialized value for each entry.
	Products
	// Packed stores each product's serialized values end to end, where filters reach them, as HEP-CCE's tools do.
	Packed
	// Compound stores a tree that has been through [Layout.Arrange] as one dataset, with a row for each entry.
	// Products that a schema puts in compounds are stored so in the columns layout too.
	Compound
)

// layouts has a row for each layout. The name is what options and a file's catalog call it.
var layouts = []struct {
	name string
	arrangement
}{
	Columns:  {"columns", columnsLayout{}},
	Products: {"products", productsLayout{}},
	Packed:   {"packed", packedLayout{}},
	Compound: {"compound", compoundLayout{}},
}

// arrangement is all that differs between layouts. To add a layout, implement this interface in a file of its own,
// and give it a constant and a row in layouts.
type arrangement interface {
	traits() traits
	// arrange is [Layout.Arrange].
	arrange(tree *schema.Tree) *schema.Tree
	// addProducts adds the datasets and groups of each product to an empty plan.
	addProducts(p *plan, tree *schema.Tree) error
	// newReserver returns the function that turns batches into rows of the planned datasets.
	newReserver(to destination) (reserver, error)
	// newReader returns the reader of one product, given the product's open datasets.
	newReader(from *opener, product int, stored storedArrays) (columnar.ProductReader, error)
	// checkLoss refuses a valid loss that the layout cannot have.
	checkLoss(l Loss, o Options) error
}

// traits are the facts about a layout that the shared code needs.
type traits struct {
	// serialized says that values go through a [Serializer], so each product is stored alone and read whole.
	serialized bool
	// onlyRowChecksums says that every row has a checksum of its own, so a tree has no dataset of block checksums.
	onlyRowChecksums bool
	// linksLumi says that the event tree is also linked as /Lumi, and has Event_IDs.
	linksLumi bool
}

// All returns every layout, the default first.
func All() []Layout {
	all := make([]Layout, len(layouts))
	for i := range all {
		all[i] = Layout(i)
	}
	return all
}

func (l Layout) isKnown() bool { return int(l) < len(layouts) }

// arrangement returns the default for an unknown layout, which [NewWriter] refuses.
func (l Layout) arrangement() arrangement {
	if !l.isKnown() {
		return layouts[Columns].arrangement
	}
	return layouts[l].arrangement
}

func (l Layout) traits() traits { return l.arrangement().traits() }

func (l Layout) String() string {
	if !l.isKnown() {
		return fmt.Sprintf("layout(%d)", uint8(l))
	}
	return layouts[l].name
}

// IsSerialized reports whether the layout stores values through a [Serializer].
func (l Layout) IsSerialized() bool { return l.traits().serialized }

// Arrange returns the schema that a tree is to be added with, and whose groups its batches have to hold.
// The compound layout makes one compound of the products. The other layouts take any tree as it is.
func (l Layout) Arrange(tree *schema.Tree) *schema.Tree { return l.arrangement().arrange(tree) }

// Check reports whether a tree can be stored in the layout. The error may match [hdf5io.ErrTooWide].
func (l Layout) Check(tree *schema.Tree) error {
	_, err := newPlan(tree, l, false)
	return err
}

// MarshalText returns the layout's name.
func (l Layout) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText sets the layout from its name.
func (l *Layout) UnmarshalText(name []byte) error {
	var names []string
	for i, row := range layouts {
		if row.name == string(name) {
			*l = Layout(i)
			return nil
		}
		names = append(names, row.name)
	}
	last := len(names) - 1
	return fmt.Errorf("unknown layout %q: use %s or %s", name, strings.Join(names[:last], ", "), names[last])
}
