package npy

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
)

// ReadOptions says how a directory is read.
type ReadOptions struct {
	// SkipChecksums returns the values that are in the files even if they are not those that were written.
	SkipChecksums bool
}

// Dir is the [events.StoreReader] of one directory. It and its trees are safe for concurrent use.
type Dir struct {
	folder  folder
	options ReadOptions
	trees   []*source
	objects []*objectItem
	// directories has the paths of those above the trees and objects.
	directories []string
	size        int64
	meta        map[string]metaEntry
}

// Open reads a directory's manifest. Other files are opened when they are needed, and only within the directory.
func Open(name string, options ReadOptions) (d *Dir, err error) {
	d = &Dir{options: options, meta: map[string]metaEntry{}}
	d.folder, err = openFolder(name)
	if err != nil {
		return nil, err
	}
	if err := d.readManifest(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Dir) readManifest() error {
	if _, err := d.folder.root.Lstat(manifestPath); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("this directory was not written by root2h5: it has no %s", manifestPath)
	}
	data, err := d.folder.readAll(manifestPath, largestDescription)
	if err != nil {
		return err
	}
	m, err := decodeManifest(data)
	if err == nil {
		err = d.plan(m)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", manifestPath, err)
	}
	return nil
}

// plan works out the path of every file, and requires the manifest to have the same.
func (d *Dir) plan(m manifest) error {
	planner := newPlanner()
	pathOf := metaPaths()
	for _, text := range m.Items {
		it, err := decodeItem(text)
		if err != nil {
			return err
		}
		p, err := planner.plan(it.Schema, it.IsObject)
		if err != nil {
			return err
		}
		if !slices.EqualFunc(p.files, it.Arrays, (*file).fits) {
			return fmt.Errorf("%q: its arrays do not match its schema", it.Path)
		}
		d.add(&source{d, it, p}, text)
	}
	for _, entry := range m.Meta {
		name, err := url.PathUnescape(entry.Name)
		if err != nil || entry.Path != pathOf(name) {
			return fmt.Errorf("metadata %q: its path does not match its name", entry.Name)
		}
		d.meta[name] = entry
	}
	return nil
}

func (d *Dir) add(s *source, text jsonText) {
	d.directories = append(d.directories, s.plan.above...)
	for _, f := range s.plan.files {
		d.size += s.stored(f.Array).size()
	}
	if s.item.IsObject {
		d.objects = append(d.objects, newObjectItem(s, text))
	} else {
		d.trees = append(d.trees, s)
	}
}

// Trees returns the trees, in the order in which they were written.
func (d *Dir) Trees() (trees []events.Source) {
	for _, s := range d.trees {
		trees = append(trees, s)
	}
	return trees
}

// Objects returns the objects beside the trees, in the order in which they were written.
func (d *Dir) Objects() (objects []events.StoredObject) {
	for _, o := range d.objects {
		objects = append(objects, o.stored)
	}
	return objects
}

// Meta returns what [Writer.SetMeta] stored under a name. If there is nothing, the error matches [fs.ErrNotExist].
func (d *Dir) Meta(name string) ([]byte, error) {
	entry, ok := d.meta[name]
	if !ok {
		return nil, fmt.Errorf("metadata %q: %w", name, fs.ErrNotExist)
	}
	data, err := d.folder.readAll(entry.Path, largestDescription)
	if err == nil && columnar.Checksum(data) != entry.Checksum {
		return nil, fmt.Errorf("%s: %w", entry.Path, ErrChecksum)
	}
	return data, err
}

// Size returns the bytes in the .npy files, without those that are links.
func (d *Dir) Size() int64 { return d.size }

// Close ends the use of the directory. Later reads of its files fail.
func (d *Dir) Close() error { return d.folder.root.Close() }
