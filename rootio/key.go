package rootio

import (
	"bytes"
	"fmt"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/internal/root/zip"
)

// Key names one object in a file (io/doc/TFile/datarecord.md).
type Key struct {
	// Path is the object's directories, then its name.
	Path         []string
	Class, Title string
	// Unreadable, if set, says why the key is listed only so that its loss shows.
	Unreadable string
	// OlderCycles are the numbers of the other versions of the object that the file holds.
	OlderCycles []int

	keyHeader
	name string
	// older has the keys of OlderCycles.
	older []*Key
	// isShadowed marks a key that is unreadable only because a later object of another class has its name.
	isShadowed bool

	// The other fields are for the keys of [File.Contents].

	// keepsAll says that whatever cannot be decoded is kept as bytes.
	keepsAll bool
	// collection is the key that the object is an item of, if it is one, and item is its index there.
	collection *Key
	item       int
	// anchor is set for an RNTuple that has no key in the file, and read for any other such object.
	anchor []byte
	read   func() (events.Column, error)
}

// keyHeader is the fixed part of a key.
type keyHeader struct {
	// stored counts the key and the compressed object; size counts the object alone, uncompressed.
	stored, size, keyLen int
	cycle                int
	at, directory        int64
}

// String returns the path, with slashes.
func (k *Key) String() string { return strings.Join(k.Path, "/") }

// Size returns the bytes of the object, uncompressed.
func (k *Key) Size() int64 { return int64(k.size) }

// Extent returns where the key and its object are stored. For a tree, that is its description and not its entries.
func (k *Key) Extent() (at, size int64) { return k.at, int64(k.stored) }

// usualLength returns the length that ROOT would give the key in a file of under 2 GB.
func (k *Key) usualLength() int {
	const headerSize, longText = 26, 255
	length := headerSize
	for _, text := range []string{k.Class, k.name, k.Title} {
		length += 1 + len(text)
		if len(text) >= longText {
			length += 4
		}
	}
	return length
}

func (k *Key) isDirectory() bool { return k.Class == "TDirectory" || k.Class == "TDirectoryFile" }

func readKeyHeader(c *wire.Cursor) keyHeader {
	const wideVersion, positionBits = 1000, 48
	h := keyHeader{stored: c.I32()}
	wide := c.U16() > wideVersion
	h.size = c.I32()
	c.U32() // date and time
	h.keyLen = int(c.U16())
	h.cycle = int(int16(c.U16()))
	h.cycle = max(h.cycle, -h.cycle) // a negative cycle is one that is to be kept
	h.at = c.Offset(wide)
	h.directory = c.Offset(wide) & (1<<positionBits - 1)
	return h
}

func readKey(c *wire.Cursor) *Key {
	return &Key{keyHeader: readKeyHeader(c), Class: string(c.Text()), name: string(c.Text()), Title: string(c.Text())}
}

// keyAt reads the key at a position, and returns a cursor over what follows its names.
// A key that knows where it is can be told from other bytes; some writers leave that out of a list of keys.
func (f *File) keyAt(at int64) (*Key, *wire.Cursor, error) {
	const usualSize = 512
	for size := usualSize; ; {
		buf, err := f.readUpTo(at, size)
		if err != nil {
			return nil, nil, err
		}
		c := wire.NewCursor(buf)
		key := readKey(c)
		switch {
		case key.keyLen > size:
			size = key.keyLen
		case c.Err() != nil || key.at != at && key.at != 0 || key.stored < key.keyLen || key.size < 0:
			return nil, nil, fmt.Errorf("no record starts at byte %d", at)
		default:
			return key, c, nil
		}
	}
}

// record returns the uncompressed object of a key.
func (f *File) record(key *Key) ([]byte, error) {
	if key.anchor != nil {
		return bytes.Clone(key.anchor), nil
	}
	stored, err := f.storedRecord(key)
	if err != nil {
		return nil, err
	}
	record, err := expandRecord(stored, key.size)
	if err != nil {
		return nil, fmt.Errorf("record at byte %d: %w", key.at, err)
	}
	return record, nil
}

// storedRecord returns the object of a key as it lies in the file.
func (f *File) storedRecord(key *Key) ([]byte, error) {
	at := key.at + int64(key.keyLen)
	size := key.stored - key.keyLen
	if err := f.bytes.Check(at, int64(size)); err != nil {
		return nil, err
	}
	stored := make([]byte, size)
	return stored, f.bytes.Read(stored, at)
}

// expandRecord decompresses an object of a given size, unless it is stored as it is.
func expandRecord(stored []byte, size int) ([]byte, error) {
	if len(stored) >= size {
		return stored, nil
	}
	return zip.Decompress(stored, int64(size))
}
