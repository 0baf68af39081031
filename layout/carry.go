package layout

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
)

// carrier copies what other programs have added to a file, attributes and groups, to what is written in its place.
// Each method takes an old group or dataset, a description of what this package wrote there, and the new group or dataset.
type carrier struct {
	// zfp has the arrays that have the attribute worst_error.
	zfp map[*columnar.Array]int
	// copied keeps a dataset with several links from being copied to the same target twice.
	copied map[copyKey]bool
	// addedGroups has the addresses of the added groups that have been met.
	addedGroups map[int64]bool
}

type copyKey struct {
	address int64
	target  hdf5io.ObjectWriter
}

func newCarrier() *carrier {
	return &carrier{copied: map[copyKey]bool{}, addedGroups: map[int64]bool{}}
}

// all carries what was added to old and to everything below it, to the objects with the same links below target.
// The target is nil where the new file has no such object, and any addition is then refused.
func (c *carrier) all(old hdf5io.Object, written *object, target hdf5io.ObjectWriter) error {
	if err := c.attrs(old, written, target); err != nil {
		return err
	}
	group, ok := old.(*hdf5io.Group)
	if !ok {
		return nil
	}
	for i := range written.children {
		child := &written.children[i]
		oldChild, err := openAs[hdf5io.Object](group, child.name)
		if err != nil {
			return err
		}
		newChild, err := childOrNil(target, child.name)
		if err != nil {
			return err
		}
		if err := c.all(oldChild, child, newChild); err != nil {
			return err
		}
	}
	return c.groups(group, written, target)
}

func childOrNil(parent hdf5io.ObjectWriter, link string) (hdf5io.ObjectWriter, error) {
	group, ok := parent.(*hdf5io.GroupWriter)
	if !ok {
		return nil, nil
	}
	child, err := group.Child(link)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return child, err
}

// attrs carries the attributes that were added to old itself.
func (c *carrier) attrs(old hdf5io.Object, written *object, target hdf5io.ObjectWriter) error {
	added := slices.DeleteFunc(old.AttrNames(), func(name string) bool { return c.isOurs(name, old, written) })
	key := copyKey{old.Address(), target}
	if len(added) == 0 || c.copied[key] {
		return nil
	}
	if target == nil {
		return errAttrLost(old, added[0])
	}
	c.copied[key] = true
	for _, name := range added {
		err := target.CopyAttr(old, name)
		if errors.Is(err, fs.ErrExist) {
			return errAttrLost(old, name)
		}
		if err != nil {
			return fmt.Errorf("%s: cannot keep an added attribute: %w", old.Path(), err)
		}
	}
	return nil
}

func (c *carrier) isOurs(name string, old hdf5io.Object, written *object) bool {
	switch name {
	case worstErrorAttr:
		_, isZFP := c.zfp[written.array]
		return isZFP
	case encodingAttr:
		d, isDataset := old.(*hdf5io.Dataset)
		return isDataset && d.Type() == hdf5io.VarString
	}
	return slices.ContainsFunc(written.attrs, func(a attribute) bool { return a.name == name })
}

// groups carries the groups that were added to old itself, with all that is in them.
func (c *carrier) groups(old *hdf5io.Group, written *object, target hdf5io.ObjectWriter) error {
	ours := make(map[string]bool, len(written.children))
	for _, child := range written.children {
		ours[child.name] = true
	}
	for _, link := range old.Names() {
		if ours[link] {
			continue
		}
		if err := c.group(old, link, target); err != nil {
			return err
		}
	}
	return nil
}

func (c *carrier) group(oldParent *hdf5io.Group, link string, target hdf5io.ObjectWriter) error {
	errLost := columnar.Altered(oldParent.Path(), "%q was added, and would be lost", link)
	added, err := oldParent.Open(link)
	if err != nil {
		return err
	}
	_, isGroup := added.(*hdf5io.Group)
	parent, hasPlace := target.(*hdf5io.GroupWriter)
	if !isGroup || !hasPlace || c.addedGroups[added.Address()] {
		return errLost
	}
	c.addedGroups[added.Address()] = true
	group, err := parent.CreateGroup(link)
	if errors.Is(err, fs.ErrExist) {
		return errLost
	}
	if err != nil {
		return err
	}
	return c.all(added, &object{}, group)
}

func errAttrLost(o hdf5io.Object, name string) error {
	return columnar.Altered(o.Path(), "the attribute %q was added, and would be lost", name)
}
