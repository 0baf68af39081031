package rntuple

import (
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/rootfile"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// source is an RNTuple as a source of events.
type source struct {
	options       Options
	storage       *storage
	clusters      []cluster
	catalog       *wire.Catalog
	products      []*product
	tally         wire.Tally
	schema        *schema.Tree
	attributeSets []string
}

// Options say how to open an RNTuple.
type Options struct {
	// Unsettled makes Open read no entries, and leaves the types of streamer fields to [events.Settler.Settle].
	Unsettled bool
	// FirstRevision decodes streamer fields only as their classes are described, and tries no other readings.
	FirstRevision bool
}

// Open reads the description of the RNTuple at a path in a file, given the uncompressed object of its key.
// The source is also an [events.Settler].
func Open(file rootfile.File, path []string, anchorRecord []byte, options Options) (events.Source, error) {
	a, err := parseAnchor(anchorRecord)
	if err != nil {
		return nil, err
	}
	s := &source{options: options, storage: &storage{File: file, maxKeySize: a.maxKeySize}}
	d, err := readDescription(s.storage, a)
	if err != nil {
		return nil, err
	}
	top, err := d.linkFields()
	if err != nil {
		return nil, err
	}
	s.catalog, err = parseCatalog(d.streamerInfos)
	if err != nil {
		return nil, fmt.Errorf("streamer infos: %w", err)
	}
	if !options.FirstRevision {
		s.catalog = s.catalog.Revised(nil)
	}
	for _, set := range d.attributeSets {
		s.attributeSets = append(s.attributeSets, set.name)
	}
	s.clusters = d.clusters
	s.schema = &schema.Tree{Path: path, Title: d.title, Entries: d.entries}
	for _, f := range top {
		p := &product{field: f, Product: schema.Product{Entries: d.entries}}
		if err := s.compile(p); err != nil {
			return nil, err
		}
		s.products = append(s.products, p)
	}
	if !options.Unsettled {
		s.settleAtOpen()
	}
	if err := s.publish(); err != nil {
		return nil, err
	}
	return s, nil
}

// AttributeSets returns the names of the sets that an RNTuple links to. Other sources have none.
func AttributeSets(tree events.Source) []string {
	if s, ok := tree.(*source); ok {
		return s.attributeSets
	}
	return nil
}

// publish makes a new schema from the products' types.
func (s *source) publish() error {
	s.nameCounters()
	tree := *s.schema
	tree.Products = make([]schema.Product, len(s.products))
	for i, p := range s.products {
		tree.Products[i] = p.Product
	}
	s.schema = &tree
	return tree.Validate()
}

// nameCounters gives one counter to the lists that share their offsets. As in a TTree, it is named after the product
// that holds their lengths, if there is one.
func (s *source) nameCounters() {
	type counter struct {
		name  string
		lists []*product
		// isProduct says that a product holds the lengths.
		isProduct bool
	}
	var counters []*counter
	byOffsets := map[*column]*counter{}
	counterOf := func(p *product, offsets slot) *counter {
		c := p.views[offsets].column
		if byOffsets[c] == nil {
			byOffsets[c] = &counter{name: p.Name}
			counters = append(counters, byOffsets[c])
		}
		return byOffsets[c]
	}
	for _, p := range s.products {
		p.Counter = ""
		switch n := p.root.(type) {
		case *listNode:
			if c := counterOf(p, n.offsets); p.Type.Kind == schema.List {
				c.lists = append(c.lists, p)
			}
		case lengthsNode:
			c := counterOf(p, n.offsets)
			c.name = p.Name
			c.isProduct = true
		}
	}
	counters = slices.DeleteFunc(counters, func(c *counter) bool { return len(c.lists) < 2 && !c.isProduct })
	for i, name := range schema.UniqueNames(counters, func(c *counter) string { return c.name }) {
		for _, p := range counters[i].lists {
			p.Counter = name
		}
	}
}

func (s *source) Schema() *schema.Tree { return s.schema }

func (s *source) Streams(product int) []events.Stream {
	var streams []events.Stream
	for _, v := range s.products[product].views {
		if stream := v.stream(s.storage, s.clusters); len(stream) > 0 {
			streams = append(streams, stream)
		}
	}
	return streams
}

// wrap puts the file and the tree before an error that starts with a field's name.
func (s *source) wrap(err error) error {
	return s.storage.Wrap(fmt.Errorf("%s/%w", strings.Join(s.schema.Path, "/"), err))
}
