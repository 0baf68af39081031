package gohep

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"go-hep.org/x/hep/groot/rtree"

	"example.org/root2h5/internal/structs"
	"example.org/root2h5/schema"
)

// branch says how go-hep reads one product into a Go value, and how that goes into a column.
type branch struct {
	product schema.Product
	// holder is a struct whose one field is the value. That of a list of leaves is a struct with a field for each.
	holder reflect.Type
	plan   *structs.Plan
	leaves []rtree.ReadVar
	// counters are the leaves of other branches that give the lengths of these.
	counters []rtree.ReadVar
}

// oneBranch is a tree that shows only one of its branches, so that go-hep does not fail on the others.
type oneBranch struct {
	rtree.Tree
	branch rtree.Branch
}

func (t oneBranch) Branches() []rtree.Branch { return []rtree.Branch{t.branch} }

// packedLeaf matches a list of leaves such as x/d[0,1,12].
var packedLeaf = regexp.MustCompile(`/[fd]\[`)

func newBranch(tree rtree.Tree, name string) (_ *branch, err error) {
	defer catch(&err)
	found := tree.Branch(name)
	if found == nil {
		return nil, errors.New("the tree has no such branch")
	}
	if packedLeaf.MatchString(found.Title()) {
		return nil, fmt.Errorf("go-hep misreads a Float16_t or Double32_t leaf that has a range: %w", errors.ErrUnsupported)
	}
	b := &branch{leaves: rtree.NewReadVars(oneBranch{tree, found})}
	if err := b.describe(); err != nil {
		return nil, err
	}
	b.product.Name = name
	b.product.Title = found.Title()
	b.product.Entries = tree.Entries()
	for _, leaf := range found.Leaves() {
		count := leaf.LeafCount()
		if count == nil || count.Branch().Name() == name {
			continue
		}
		b.counters = append(b.counters, rtree.NewReadVars(oneBranch{tree, count.Branch()})...)
		if b.product.Type.Kind == schema.List && len(leaf.Shape()) == 0 {
			b.product.Counter = count.Branch().Name() + "/" + count.Name()
		}
	}
	return b, nil
}

// describe finds the types, in Go and in the schema, that hold the leaves.
func (b *branch) describe() (err error) {
	fields := make([]reflect.StructField, len(b.leaves))
	for i, leaf := range b.leaves {
		fields[i] = reflect.StructField{Name: "Leaf" + strconv.Itoa(i), Type: reflect.TypeOf(leaf.Value).Elem()}
		if err := checkPlain(fields[i].Type, 0); err != nil {
			return err
		}
	}
	if len(fields) == 0 {
		return fmt.Errorf("it has no leaf: %w", errors.ErrUnsupported)
	}
	b.holder = reflect.StructOf(fields)
	if len(fields) > 1 {
		b.holder = reflect.StructOf([]reflect.StructField{{Name: "Leaves", Type: b.holder}})
	}
	b.plan, err = structs.PlanOf(b.holder)
	if err != nil {
		return err
	}
	b.product.Type = b.plan.Products()[0].Type
	if len(fields) > 1 {
		members := slices.Clone(b.product.Type.Fields)
		for i := range members {
			members[i].Name = b.leaves[i].Leaf
		}
		b.product.Type = schema.RecordOf("", members...)
	}
	return nil
}

// checkPlain refuses the types, such as go-hep's own for ROOT's classes, of which a part would be left out.
func checkPlain(t reflect.Type, depth int) error {
	if depth > schema.MaxDepth {
		return fmt.Errorf("%v is nested more than %d deep: %w", t, schema.MaxDepth, errors.ErrUnsupported)
	}
	switch t.Kind() {
	case reflect.Array, reflect.Slice, reflect.Pointer:
		return checkPlain(t.Elem(), depth+1)
	case reflect.Map:
		return errors.Join(checkPlain(t.Key(), depth+1), checkPlain(t.Elem(), depth+1))
	case reflect.Struct:
		for f := range t.Fields() {
			if !f.IsExported() {
				return fmt.Errorf("go-hep keeps the members of %v to itself: %w", t, errors.ErrUnsupported)
			}
			if err := checkPlain(f.Type, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// bind returns the variables with which go-hep fills a holder.
func (b *branch) bind(holder reflect.Value) []rtree.ReadVar {
	if len(b.leaves) > 1 {
		holder = holder.Field(0)
	}
	vars := slices.Clone(b.counters)
	for i, leaf := range b.leaves {
		leaf.Value = holder.Field(i).Addr().Interface()
		vars = append(vars, leaf)
	}
	return vars
}
