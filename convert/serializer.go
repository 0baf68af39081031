package convert

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/layout"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize/tbuffer"
)

// Serializer names the encoding of the rows in the products and packed layouts.
// The zero value is MessagePack or, in an append, whatever the output has.
type Serializer string

const (
	// MessagePack is what any MessagePack library decodes.
	MessagePack Serializer = "msgpack"
	// ROOT is what TBufferFile writes.
	ROOT Serializer = "root"
)

func (s Serializer) orDefault() Serializer { return cmp.Or(s, MessagePack) }

func (s Serializer) option() layout.Serializer {
	if s == ROOT {
		return tbuffer.Serializer{}
	}
	return nil
}

// chooseSerializer settles the option, once it is known whether there is an output to append to.
func (c *converter) chooseSerializer() error {
	switch {
	case c.Serializer != "" && c.Serializer != MessagePack && c.Serializer != ROOT:
		return fmt.Errorf("--serializer is msgpack or root, not %q", c.Serializer)
	case c.Serializer != "" && !c.Layout.IsSerialized():
		return fmt.Errorf("--serializer needs --layout products or packed: the %v layout has no serialized rows", c.Layout)
	case c.Append && c.existing != nil:
		has := c.existing.stored.serializer
		if c.Serializer != "" && c.Serializer != has {
			return fmt.Errorf("%s has the serializer %s, so what is appended cannot have --serializer %s", c.output, has, c.Serializer)
		}
		c.Serializer = has
	}
	c.job.needsForms = c.Serializer == ROOT
	return nil
}

// withForms returns the schema of what a tree gives, with the form of each product if the job needs that.
func (s *surveyor) withForms(ctx context.Context, view events.Source, t *tree) *schema.Tree {
	if !s.needsForms {
		return view.Schema()
	}
	described := *view.Schema()
	described.Products = slices.Clone(described.Products)
	chosen := schema.MatchProducts(&described, t.source().Schema())
	_ = parallel.Each(s.each.threads(), len(chosen), func(i int) error {
		if p := &described.Products[i]; chosen[i] >= 0 {
			if form := rootio.Form(ctx, t.whole, t.products[chosen[i]], t.entries); form != "" {
				p.Form = wire.FitForm(form, p.Type, "it is padded")
			}
		}
		return nil
	})
	return &described
}

// settleForms leaves the form of a class only to those products whose merged values are all objects of it.
func (t *mergedTree) settleForms() {
	for i := 0; i < len(t.schema.Products) && len(t.parts) > 1; i++ {
		p := &t.schema.Products[i]
		if slices.ContainsFunc(t.parts, func(part *part) bool { return part.Rows > 0 && part.lacks(i) }) {
			p.Form = wire.BareForm(p.Form, "it is filled where inputs lack it")
		}
		p.Form = wire.FitForm(p.Form, p.Type, "its type differs between the inputs")
	}
}

// BareProduct is an object that [ROOT] has to write by its type alone, so that C++ cannot read it as its class.
type BareProduct struct{ Name, Reason string }

func bareProducts(tree *schema.Tree) (bare []BareProduct) {
	for _, p := range tree.Products {
		if why := wire.WhyBare(p.Form); why != "" {
			bare = append(bare, BareProduct{p.Name, why})
		}
	}
	return bare
}
