package structs

import (
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// leaveZero returns nil, and notes the field as absent, if the field may be absent. Otherwise it returns why the field
// was not found.
func (b binder) leaveZero(f *field, notFound error) error {
	if !f.optional {
		return f.errorf("%w", notFound)
	}
	// ROOT keeps a member that only some entries have beside its list. To call it absent would hide its values.
	for _, companion := range b.companions {
		if companion.Name == f.name || strings.HasSuffix(companion.Name, "."+f.name) {
			return f.errorf("only some entries have the member %q, which is stored beside the list; read it with Column", companion.Name)
		}
	}
	if !slices.Contains(*b.absent, f.path) {
		*b.absent = append(*b.absent, f.path)
	}
	return nil
}

// bindField is bind for a field. An optional field also reads a value that only some entries have.
func (b binder) bindField(f *field, t *schema.Type, parts events.Parts) (decoder, error) {
	absent := len(*b.absent)
	decode, err := b.bind(f.shape, t, parts)
	if err == nil || !f.optional || !t.Optional {
		return decode, err
	}
	*b.absent = (*b.absent)[:absent]
	decode, err = b.bind(f.shape, t.Elem, parts.Add(0))
	return func(c *events.Column, row int, values run) error {
		for i := range values.n {
			first, n := itemsOf(c, row+i, 1)
			if n > 1 {
				return f.errorf("Go's %v cannot hold a list of %d", f.goType, n)
			}
			if n == 0 {
				continue
			}
			if err := decode(c.Items(), first, run{values.at(i), 1, values.stride}); err != nil {
				return err
			}
		}
		return nil
	}, err
}
