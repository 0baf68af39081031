package dataset

import (
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/schema"
)

// A member that only some inputs have is treated as such a product is. Its name is PRODUCT/MEMBER, with a slash before
// each level of members.

// mergeTypes returns the type that one of the tree's products has with the values of a new part.
// It also reports whether the types differ in more than the members that they have.
func (t *Tree) mergeTypes(index int, p *Part, own *schema.Type) (merged *schema.Type, isWidened bool, err error) {
	product := t.schema.Products[index]
	run := p.Source.Run
	keep := schema.MembersOfEither
	if run.Missing == record.MissingDrop {
		keep = schema.MembersOfBoth
	}
	merged, unshared, err := schema.MergeMembers(product.Type, own, keep)
	if err != nil || unshared.IsEmpty() {
		return merged, true, err
	}
	name := func(path []string) string { return input.JoinPath(append([]string{product.Name}, path...)) }
	lacked := job.Map(unshared.OfFirst, name)
	brought := job.Map(unshared.OfSecond, name)
	dropped := t.Dropped()
	hidden := slices.IndexFunc(brought, func(member string) bool { return slices.Contains(dropped, member) })
	switch {
	case run.Missing == record.MissingIsError:
		return nil, false, fmt.Errorf("only one has the member %s; %s", slices.Concat(lacked, brought)[0][len(product.Name)+1:], missingAdvice)
	case run.Missing == record.MissingDrop && len(lacked) > 0 && !t.first[index].isOf(run):
		return nil, false, fmt.Errorf("it lacks %s, and to drop that would lose what the output holds; Options.Missing fill keeps it", lacked[0])
	case run.Missing == record.MissingDrop:
		t.dropped = job.Union(t.dropped, lacked, brought)
	case hidden >= 0:
		return nil, false, fmt.Errorf("an earlier run dropped %s, and to fill it would hide real values", brought[hidden])
	default:
		p.lackedMembers = append(p.lackedMembers, lacked...)
		for _, earlier := range t.Parts[:len(t.Parts)-1] {
			if !earlier.lacks(index) {
				earlier.lackedMembers = append(earlier.lackedMembers, brought...)
			}
		}
	}
	return merged, !holds(product.Type, merged) || !holds(own, merged), nil
}

// holds reports whether a type is as wide as another in the members that both have.
func holds(t, other *schema.Type) bool {
	merged, _, err := schema.MergeMembers(t, other, schema.MembersOfFirst)
	return err == nil && merged.Equal(t)
}

// IsMember reports whether a name from [Tree.Absent] or [Tree.Dropped] is that of a member of one of the products.
func (t *Tree) IsMember(name string) bool {
	return slices.ContainsFunc(t.schema.Products, func(p schema.Product) bool {
		return len(name) > len(p.Name) && name[len(p.Name)] == '/' && strings.HasPrefix(name, p.Name)
	})
}
