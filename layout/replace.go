package layout

import (
	"slices"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
	"example.org/root2h5/schema"
)

// What is written anew in a reopened file would lose anything that another program has added to it, so that is refused.

// checkOwnReplaceable looks at the catalog, the records and the checksums of blocks.
func (f *File) checkOwnReplaceable() error {
	const own = "/" + columnar.OwnName + "/"
	meta, err := openAs[*hdf5io.Group](f.root, own+metaGroup)
	if err != nil {
		return err
	}
	paths := []string{own + catalogName}
	for _, link := range meta.Names() {
		paths = append(paths, own+metaGroup+"/"+link)
	}
	for i := 0; f.Layout != Products && i < len(f.trees); i++ {
		paths = append(paths, own+checksumsGroup+"/"+blockChecksumsName(i))
	}
	for _, path := range paths {
		d, err := openAs[*hdf5io.Dataset](f.root, path)
		if err != nil {
			return err
		}
		if err := checkOnlyAttrs(d, checksumAttr); err != nil {
			return err
		}
	}
	return nil
}

// checkReplaceable looks at an object, or a member of one, of type t.
func checkReplaceable(o hdf5io.Object, t *schema.Type) error {
	if group, ok := o.(*hdf5io.Group); ok {
		if err := checkNothingAdded(group, memberLinks(t)); err != nil {
			return err
		}
	}
	return checkOnlyAttrs(o, classAttr, titleAttr, datatypeAttr, encodingAttr)
}

func checkOnlyAttrs(o hdf5io.Object, ours ...string) error {
	for _, name := range o.AttrNames() {
		if !slices.Contains(ours, name) {
			return columnar.Altered(o.Path(), "the attribute %q was added, and would be lost", name)
		}
	}
	return nil
}

// placeObject is place for an object, which replaces one of the old file's if it has that path.
// It returns the object's entry in the catalog, with its Link.
func (w *Writer) placeObject(path []string, create creator) (*objectEntry, error) {
	i, exists := w.old.objects.take(path)
	if !exists {
		link, err := w.place(path, create)
		w.objects = append(w.objects, objectEntry{Link: link})
		return &w.objects[len(w.objects)-1], err
	}
	entry := &w.objects[i]
	if err := walkValue(w.old.file.root, entry.Link, entry.Schema.Products[0].Type, checkReplaceable); err != nil {
		return nil, err
	}
	parent, link, err := parentOf(w.file.Root(), entry.Link)
	if err != nil {
		return nil, err
	}
	if err := parent.Remove(link); err != nil {
		return nil, err
	}
	return entry, create(parent, link)
}
