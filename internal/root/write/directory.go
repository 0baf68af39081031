package write

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// directory is a TDirectory, or the top of the file (io/doc/TFile/tdirectory.md).
type directory struct {
	key
	// nameLen counts the bytes before the directory's own fields in its record.
	nameLen int
	keys    []*key
	// named has an entry for each key, which is nil unless the key is a directory.
	named map[string]*directory
	// list is the key of the list of keys, once that is written.
	list key
}

// directorySize counts the fields of a directory, which leave room for wide positions.
const directorySize = 60

func checkName(name string) error {
	if name == "" || strings.ContainsAny(name, "/;\x00") {
		return fmt.Errorf("a ROOT key cannot be called %q; Options.Trees can leave it out: %w", name, errors.ErrUnsupported)
	}
	return nil
}

// newKey returns the directory of a path, which it makes if needed, and a key for the path's last name.
// The name is then taken, but the key is not yet listed.
func (f *File) newKey(path []string, class, title string) (*directory, *key, error) {
	if len(path) == 0 {
		return nil, nil, checkName("")
	}
	for _, name := range path {
		if err := checkName(name); err != nil {
			return nil, nil, err
		}
	}
	last := len(path) - 1
	d, err := f.directoryAt(path[:last])
	if err != nil {
		return nil, nil, err
	}
	if _, isTaken := d.named[path[last]]; isTaken {
		return nil, nil, errors.New("the file already has a key of this name")
	}
	d.named[path[last]] = nil
	return d, f.keyIn(d, class, path[last], title), nil
}

// keyIn returns the key for a record that is to be written next.
func (f *File) keyIn(d *directory, class, name, title string) *key {
	return &key{class: class, name: name, title: keyTitle(title), directory: d.at, isWide: f.end.Load() >= wideFrom}
}

func (f *File) directoryAt(path []string) (*directory, error) {
	d := f.directories[0]
	for _, name := range path {
		child, exists := d.named[name]
		if exists && child == nil {
			return nil, fmt.Errorf("%s is not a directory", name)
		}
		if !exists {
			child = f.addDirectory(f.keyIn(d, "TDirectory", name, name), 0)
			d.named[name] = child
			d.keys = append(d.keys, &child.key)
		}
		d = child
	}
	return d, nil
}

// addDirectory reserves the record of a directory, which has some bytes between its key and its fields.
func (f *File) addDirectory(k *key, between int) *directory {
	k.size = between + directorySize
	k.stored = k.size
	k.at = f.reserve(k.len() + k.size)
	d := &directory{key: *k, nameLen: k.len() + between, named: map[string]*directory{}}
	f.directories = append(f.directories, d)
	return d
}

// writeDirectory writes the list of keys (io/doc/TFile/keyslist.md), and then the directory's own record.
func (f *File) writeDirectory(d *directory) error {
	list := binary.BigEndian.AppendUint32(nil, uint32(len(d.keys)))
	for _, k := range d.keys {
		list = k.append(list, f.date)
	}
	d.list = *f.keyIn(d, d.class, d.name, d.title)
	if err := f.writePlain(&d.list, list); err != nil {
		return err
	}
	const version = 5
	isWide := d.list.at >= wideFrom
	b := d.append(nil, f.date)
	if d == f.directories[0] {
		b = appendText(appendText(b, d.name), d.title)
	}
	b = appendVersion(b, version, isWide)
	b = binary.BigEndian.AppendUint32(b, f.date) // when it was made
	b = binary.BigEndian.AppendUint32(b, f.date) // when it was changed
	b = binary.BigEndian.AppendUint32(b, uint32(d.list.len()+d.list.stored))
	b = binary.BigEndian.AppendUint32(b, uint32(d.nameLen))
	b = appendPosition(b, d.at, isWide)
	b = appendPosition(b, d.directory, isWide)
	b = appendPosition(b, d.list.at, isWide)
	if d == f.directories[0] {
		b = append(b, f.uuid...)
	} else {
		b = append(b, newUUID()...)
	}
	b = append(b, make([]byte, d.nameLen+directorySize-len(b))...)
	_, err := f.out.WriteAt(b, d.at)
	return err
}

// newUUID returns a TUUID: its class version, and a random UUID.
func newUUID() []byte {
	b := make([]byte, 18)
	b[1] = 1
	uuid := b[2:]
	rand.Read(uuid)
	uuid[6] = uuid[6]&0x0f | 0x40
	uuid[8] = uuid[8]&0x3f | 0x80
	return b
}
