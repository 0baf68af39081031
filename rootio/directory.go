package rootio

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"example.org/root2h5/internal/root/rootfile"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// readKeys walks the directories of a file that was closed properly (io/doc/TFile/keyslist.md).
func (f *File) readKeys(h header) error {
	if f.bytes.Size < h.end {
		return fmt.Errorf("%w: it is cut off at %d of %d bytes", ErrIncomplete, f.bytes.Size, h.end)
	}
	unclosed := fmt.Errorf("%w: its writer never closed it", ErrIncomplete)
	if key, _, err := f.keyAt(h.end); err == nil && key.at == h.end {
		return unclosed // the header is from an automatic save, and writing went on
	}
	_, list, err := f.directoryAt(h.topDirectory)
	if err != nil {
		return err
	}
	if list == 0 {
		return unclosed
	}
	if h.streamers > 0 {
		f.streamers, _, err = f.keyAt(h.streamers)
		if err != nil {
			return fmt.Errorf("streamer infos: %w", err)
		}
	}
	visited := map[int64]bool{}
	return f.addKeys(nil, list, func(list int64) ([]*Key, error) {
		if visited[list] {
			return nil, fmt.Errorf("the directory at byte %d contains itself", list)
		}
		visited[list] = true
		keys, err := f.readKeyList(list)
		if err != nil {
			return nil, fmt.Errorf("list of keys at byte %d: %w", list, err)
		}
		return keys, nil
	}, func(directory *Key) (int64, error) {
		_, list, err := f.directoryAt(directory.at + int64(directory.keyLen))
		return list, err
	})
}

// addKeys adds the keys of a directory and of its subdirectories. Each directory has a number, its id. open returns the
// keys of the directory with an id. identify returns the id of a key that is a directory, or 0 if it was never saved.
func (f *File) addKeys(path []string, id int64, open func(int64) ([]*Key, error), identify func(*Key) (int64, error)) error {
	if len(path) > schema.MaxDepth {
		return rootfile.Limitf("directories are nested deeper than the limit of %d", schema.MaxDepth)
	}
	keys, err := open(id)
	if err != nil {
		return err
	}
	for _, key := range highestCycles(keys) {
		if err := wire.CheckNames(key.name); err != nil {
			return err
		}
		key.Path = append(slices.Clip(path), key.name)
		if key.isDirectory() && key.Unreadable == "" {
			id, err = identify(key)
			if err != nil {
				return err
			}
			if id != 0 {
				if err := f.addKeys(key.Path, id, open, identify); err != nil {
					return err
				}
				continue
			}
			key.Unreadable = "its list of keys was never saved"
		}
		f.Keys = append(f.Keys, key)
	}
	return nil
}

// highestCycles keeps one key of each name. Of two with the same cycle, the one written later is the newer.
// A lower cycle that cannot be an earlier state of that object is kept too, as unreadable.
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
	for _, key := range keys {
		switch highest := kept[index[key.name]]; {
		case key.at == highest.at:
		case key.Class == highest.Class && !key.isDirectory():
			if key.cycle != highest.cycle {
				highest.OlderCycles = append(highest.OlderCycles, key.cycle)
				highest.older = append(highest.older, key)
			}
		default:
			key.name += ";" + strconv.Itoa(key.cycle)
			key.Unreadable = "a later " + highest.Class + " has the same name"
			key.isShadowed = !key.isDirectory()
			kept = append(kept, key)
		}
	}
	return kept
}

// directoryAt reads the directory record at a position: where its own key is, and where its list of keys is,
// which is 0 if that was never saved.
func (f *File) directoryAt(at int64) (self, list int64, err error) {
	const recordSize, wideVersion = 42, 1000
	buf, err := f.readUpTo(at, recordSize)
	if err != nil {
		return 0, 0, fmt.Errorf("directory at byte %d: %w", at, err)
	}
	c := wire.NewCursor(buf)
	wide := c.U16() > wideVersion
	c.Take(16) // two dates and two sizes
	self = c.Offset(wide)
	c.Offset(wide) // its parent
	list = c.Offset(wide)
	if c.Err() != nil {
		return 0, 0, fmt.Errorf("directory at byte %d: %w", at, c.Err())
	}
	return self, list, nil
}

func (f *File) readKeyList(at int64) ([]*Key, error) {
	head, _, err := f.keyAt(at)
	if err != nil {
		return nil, err
	}
	// The list is never compressed, and not every writer counts it in the size of its record.
	head.at = at
	head.stored = max(head.stored, head.keyLen+head.size)
	record, err := f.record(head)
	if err != nil {
		return nil, err
	}
	c := wire.NewCursor(record)
	var keys []*Key
	for n := c.Count(); n > 0 && c.Err() == nil; n-- {
		keys = append(keys, readKey(c))
	}
	return keys, c.Err()
}
