package rootio

import (
	"cmp"
	"fmt"
	"slices"

	"example.org/root2h5/internal/rootwire"
	"example.org/root2h5/schema"
)

// readKeys walks the directories of a file that was closed properly (io/doc/TFile/keyslist.md).
func (f *File) readKeys(h header) error {
	if f.size < h.end {
		return fmt.Errorf("%w: it is cut off at %d of %d bytes", ErrIncomplete, f.size, h.end)
	}
	unclosed := fmt.Errorf("%w: its writer never closed it", ErrIncomplete)
	if key, _, err := f.keyAt(h.end); err == nil && key.at == h.end {
		return unclosed // the header is from an automatic save, and writing went on
	}
	list, err := f.keyListOf(h.topDirectory)
	if err != nil {
		return err
	}
	if list == 0 {
		return unclosed
	}
	if h.streamers > 0 {
		if f.streamers, _, err = f.keyAt(h.streamers); err != nil {
			return fmt.Errorf("streamer infos: %w", err)
		}
	}
	visited := map[int64]bool{}
	return f.addKeys(nil, list, func(list int64) ([]*Key, error) {
		if visited[list] {
			return nil, fmt.Errorf("the directory at byte %d contains itself", list)
		}
		visited[list] = true
		return f.readKeyList(list)
	}, func(directory *Key) (int64, error) {
		return f.keyListOf(directory.at + int64(directory.keyLen))
	})
}

// addKeys adds the keys of a directory and of those in it. A directory is known by a number, which open turns into
// its keys, and which identify finds for a key that is a directory.
func (f *File) addKeys(path []string, id int64, open func(int64) ([]*Key, error), identify func(*Key) (int64, error)) error {
	if len(path) > schema.MaxDepth {
		return fmt.Errorf("directories are nested over %d deep", schema.MaxDepth)
	}
	keys, err := open(id)
	if err != nil {
		return err
	}
	for _, key := range highestCycles(keys) {
		key.Path = append(slices.Clip(path), key.name)
		if !key.isDirectory() {
			f.Keys = append(f.Keys, key)
			continue
		}
		inner, err := identify(key)
		if err == nil && inner == 0 {
			err = fmt.Errorf("%w: its directory %s was never saved", ErrIncomplete, key)
		}
		if err == nil {
			err = f.addKeys(key.Path, inner, open, identify)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// highestCycles keeps one key of each name. Of two with the same cycle, the one written later is the newer.
func highestCycles(keys []*Key) []*Key {
	var kept []*Key
	index := map[string]int{}
	for _, key := range keys {
		i, seen := index[key.name]
		switch {
		case !seen:
			index[key.name] = len(kept)
			kept = append(kept, key)
		case cmp.Or(cmp.Compare(key.cycle, kept[i].cycle), cmp.Compare(key.at, kept[i].at)) > 0:
			kept[i] = key
		}
	}
	return kept
}

// keyListOf returns where the directory record at a position has its keys, which is 0 if they were never saved.
func (f *File) keyListOf(at int64) (int64, error) {
	const recordSize, wideVersion = 42, 1000
	buf, err := f.readUpTo(at, recordSize)
	if err != nil {
		return 0, err
	}
	c := rootwire.NewCursor(buf)
	wide := c.U16() > wideVersion
	c.Take(16)     // two dates and two sizes
	c.Offset(wide) // itself
	c.Offset(wide) // its parent
	list := c.Offset(wide)
	if c.Err() != nil {
		return 0, fmt.Errorf("directory at byte %d: %w", at, c.Err())
	}
	return list, nil
}

func (f *File) readKeyList(at int64) ([]*Key, error) {
	head, _, err := f.keyAt(at)
	if err != nil {
		return nil, err
	}
	// The list is never compressed, and not every writer counts it in the size of its record.
	head.at, head.stored = at, max(head.stored, head.keyLen+head.size)
	record, err := f.record(head)
	if err != nil {
		return nil, err
	}
	c := rootwire.NewCursor(record)
	var keys []*Key
	for n := c.Count(); n > 0 && c.Err() == nil; n-- {
		keys = append(keys, readKey(c))
	}
	if c.Err() != nil {
		return nil, fmt.Errorf("list of keys at byte %d: %w", at, c.Err())
	}
	return keys, nil
}
