package schema

import (
	"errors"
	"fmt"
	"math"
)

// Limits of a fixed array. HDF5 allows 32 axes, and the entries take one.
const (
	maxDims  = 31
	maxWidth = math.MaxInt32
)

// Validate reports the first way in which t breaks the rules of this package.
// A tree that was decoded from a file must pass before any other use.
func (t *Tree) Validate() error {
	if len(t.Path) == 0 {
		return errors.New("the tree has no name")
	}
	if t.Entries < 0 {
		return fmt.Errorf("the tree has %d entries", t.Entries)
	}
	counted := map[groupKey]int64{}
	for _, p := range t.Products {
		if err := p.validate(counted); err != nil {
			return fmt.Errorf("product %q: %w", p.Name, err)
		}
	}
	return nil
}

// validate notes in counted how many entries the product's counter and compound have.
func (p *Product) validate(counted map[groupKey]int64) error {
	if err := p.Type.validate(0); err != nil {
		return err
	}
	if p.Entries < 0 {
		return fmt.Errorf("%d entries", p.Entries)
	}
	if p.Counter != "" && p.Type.Kind != List {
		return errors.New("only a list can have a counter")
	}
	for _, key := range []groupKey{{"counter", p.Counter}, {"compound", p.Compound}} {
		if key.name == "" {
			continue
		}
		if n, ok := counted[key]; ok && n != p.Entries {
			return fmt.Errorf("%d entries, but its %s %q has %d", p.Entries, key.kind, key.name, n)
		}
		counted[key] = p.Entries
	}
	return nil
}

// validate checks a type that lies within depth lists and records.
func (t *Type) validate(depth int) error {
	switch {
	case t == nil:
		return errors.New("a type is missing")
	case depth > MaxDepth:
		return fmt.Errorf("the type is nested more than %d deep", MaxDepth)
	case t.Kind == 0 || t.Kind > Record:
		return fmt.Errorf("unknown %v", t.Kind)
	case len(t.Dims) > 0 && !t.Kind.IsNumber(), t.Elem != nil && t.Kind != List, len(t.Fields) > 0 && t.Kind != Record:
		return fmt.Errorf("a %v has the parts of another kind", t.Kind)
	case t.Kind == List:
		return t.Elem.validate(depth + 1)
	case t.Kind == Record:
		return t.validateFields(depth + 1)
	}
	return t.validateDims()
}

func (t *Type) validateFields(depth int) error {
	for _, f := range t.Fields {
		if err := f.Type.validate(depth); err != nil {
			return err
		}
	}
	return nil
}

func (t *Type) validateDims() error {
	if len(t.Dims) > maxDims {
		return fmt.Errorf("an array has %d axes, and the limit is %d", len(t.Dims), maxDims)
	}
	width := t.Kind.Size()
	for _, d := range t.Dims {
		if d < 1 || d > maxWidth/width {
			return fmt.Errorf("an array of shape %v is empty or holds 2 GiB or more", t.Dims)
		}
		width *= d
	}
	return nil
}
