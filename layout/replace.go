package layout

import "example.org/root2h5/hdf5io"

// CheckContinuable returns the error with which [Reopen] would refuse the file, if any: it fails [File.Check],
// or another program has added something that can be kept neither in place nor through [Options].Replaces.
func (f *File) CheckContinuable() error {
	if err := f.Check(); err != nil {
		return err
	}
	if err := f.checkOwnReplaceable(); err != nil {
		return err
	}
	return f.file.CheckReopen(f.objectLinks())
}

// objectLinks returns the absolute paths of the objects, whose metadata stays where it is when the file is continued.
func (f *File) objectLinks() map[string]bool {
	links := make(map[string]bool, len(f.objects))
	for _, entry := range f.objects {
		links[entry.link] = true
	}
	return links
}

// checkOwnReplaceable refuses attributes on the catalog, the records and the checksums of blocks, which are written anew.
func (f *File) checkOwnReplaceable() error {
	const own = ownPath + "/"
	meta, err := openAs[*hdf5io.Group](f.root, own+metaGroup)
	if err != nil {
		return err
	}
	paths := []string{own + catalogName}
	for _, link := range meta.Names() {
		paths = append(paths, own+metaGroup+"/"+link)
	}
	for i := 0; !f.Layout.traits().onlyRowChecksums && i < len(f.trees); i++ {
		paths = append(paths, own+checksumsGroup+"/"+blockChecksumsName(i))
	}
	for _, path := range paths {
		d, err := openAs[*hdf5io.Dataset](f.root, path)
		if err != nil {
			return err
		}
		for _, name := range d.AttrNames() {
			if name != checksumAttr {
				return errAttrLost(d, name)
			}
		}
	}
	return nil
}
