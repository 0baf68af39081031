package layout

import (
	"strings"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
)

// predecessor is a file whose trees and objects a writer is given again: the file that [Reopen] continues,
// or [Options].Replaces. The zero value stands for no file.
type predecessor struct {
	file           *File
	trees, objects unclaimed
	// directories has the absolute path of each directory, by the pathKey of its path in the source.
	directories map[string]string
}

// unclaimed has the places in the catalog of what has not been continued or replaced yet, by path in the source.
type unclaimed map[string][]int

func pathKey(path []string) string {
	var key strings.Builder
	for _, name := range path {
		key.WriteString("/" + columnar.EscapeName(name))
	}
	return key.String()
}

func (u unclaimed) add(path []string, index int) {
	key := pathKey(path)
	u[key] = append(u[key], index)
}

func (u unclaimed) take(path []string) (index int, ok bool) {
	key := pathKey(path)
	indices := u[key]
	if len(indices) == 0 {
		return 0, false
	}
	u[key] = indices[1:]
	return indices[0], true
}

func newPredecessor(f *File) predecessor {
	if f == nil {
		return predecessor{}
	}
	p := predecessor{file: f, trees: unclaimed{}, objects: unclaimed{}, directories: map[string]string{}}
	for i, t := range f.trees {
		p.trees.add(t.entry.Schema.Path, i)
		p.addDirectories(t.entry.Schema.Path, t.entry.Group)
	}
	for i, o := range f.objects {
		p.objects.add(o.path, i)
		p.addDirectories(o.path, o.link)
	}
	return p
}

// addDirectories notes the directories above something that has a path in the source and an absolute one in the file.
func (p *predecessor) addDirectories(path []string, at string) {
	for depth := len(path) - 1; depth > 0; depth-- {
		at, _ = splitLink(at)
		p.directories[pathKey(path[:depth])] = at
	}
}

// splitLink returns the path of the group that holds the last link of an absolute path, and that link.
func splitLink(path string) (parent, link string) {
	i := strings.LastIndexByte(path, '/')
	return path[:max(i, 0)], path[i+1:]
}

// carryOwn carries what was added to the root group and to the groups of /_root2h5.
func (p *predecessor) carryOwn(w *Writer) error {
	if p.file == nil {
		return nil
	}
	w.attributes = p.file.attributes
	c := newCarrier()
	root := object{attrs: append(sortedAttrs(p.file.attributes, ""), attribute{name: versionAttr})}
	if err := c.attrs(p.file.root, &root, w.file.Root()); err != nil {
		return err
	}
	sums, err := p.file.checksumLinks()
	if err != nil {
		return err
	}
	meta, err := openAs[*hdf5io.Group](p.file.root, ownPath+"/"+metaGroup)
	if err != nil {
		return err
	}
	for _, own := range []struct {
		path   string
		links  []string
		target *hdf5io.GroupWriter
	}{
		{ownPath, []string{catalogName, checksumsGroup, metaGroup}, w.own},
		{ownPath + "/" + checksumsGroup, sums, w.sums},
		{meta.Path(), meta.Names(), w.metaGroup},
	} {
		old, err := openAs[*hdf5io.Group](p.file.root, own.path)
		if err != nil {
			return err
		}
		var written object
		for _, link := range own.links {
			written.children = append(written.children, object{name: link})
		}
		if err := c.attrs(old, &written, own.target); err != nil {
			return err
		}
		if err := c.groups(old, &written, own.target); err != nil {
			return err
		}
	}
	return nil
}

// checksumLinks returns the names of all the datasets of checksums.
func (f *File) checksumLinks() (links []string, err error) {
	for i, t := range f.trees {
		p, err := t.plan()
		if err != nil {
			return nil, err
		}
		if !f.Layout.traits().onlyRowChecksums {
			links = append(links, blockChecksumsName(i))
		}
		for _, a := range p.serialized {
			links = append(links, rowChecksumsName(i, a))
		}
	}
	return links, nil
}

// carryDirectory carries the attributes of the directory with a pathKey, if there is one.
func (p *predecessor) carryDirectory(key string, target *hdf5io.GroupWriter) error {
	path, ok := p.directories[key]
	if !ok {
		return nil
	}
	old, err := p.file.directory(path)
	if err != nil {
		return err
	}
	return newCarrier().attrs(old, &object{}, target)
}

// carryTree carries what was added to the next tree with a path, if there is one, to a tree that has just been created.
func (p *predecessor) carryTree(path []string, t *treeWriter) error {
	index, ok := p.trees.take(path)
	if !ok {
		return nil
	}
	old := p.file.trees[index]
	oldPlan, err := old.plan()
	if err != nil {
		return err
	}
	group, err := old.group()
	if err != nil {
		return err
	}
	c := newCarrier()
	c.zfp = oldPlan.zfp
	t.addAttributes(old.entry.Schema, t.before.Schema)
	t.wantsRootLinks = t.wantsRootLinks || old.entry.AtRoot
	if err := c.all(group, &oldPlan.group, t.home.group); err != nil {
		return err
	}
	rowChecksums := map[string]hdf5io.ObjectWriter{} // by the path of the array that each covers
	for i, a := range t.plan.serialized {
		rowChecksums[a.Path] = t.Dataset(len(t.plan.arrays) + i)
	}
	for _, a := range oldPlan.serialized {
		sums, err := p.file.openChecksums(rowChecksumsName(index, a))
		if err != nil {
			return err
		}
		if err := c.attrs(sums, &object{}, rowChecksums[a.Path]); err != nil {
			return err
		}
	}
	return nil
}

// carryObject carries what was added to the object at an index in the catalog.
func (p *predecessor) carryObject(index int, target hdf5io.ObjectWriter) error {
	entry := p.file.objects[index]
	old, err := openAt[hdf5io.Object](p.file, entry.link)
	if err != nil {
		return err
	}
	t, err := entry.valueType.decode()
	if err != nil {
		return err
	}
	written := describeValue(t)
	written.attrs = append(written.attrs, entry.attrs()...)
	return newCarrier().all(old, &written, target)
}
