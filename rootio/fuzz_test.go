package rootio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/internal/testing/fuzzing"
)

// Each target edits one kind of record of a fixture, uncompressed, so that no checksum stops the edit.

const allocationLimit = 256 << 20

// specimen is a fixture, open.
type specimen struct {
	*File
	data []byte
}

func specimens(t testing.TB, names ...string) (all []specimen) {
	for _, name := range names {
		data, err := os.ReadFile("../testdata/" + name + ".root")
		require.NoError(t, err)
		f, err := Open(bytes.NewReader(data), int64(len(data)), name, Options{Recover: true})
		require.NoError(t, err)
		all = append(all, specimen{f, data})
	}
	return all
}

// over returns a copy of the file that reads other bytes.
func (s specimen) over(data []byte) *File {
	f := *s.File
	f.bytes.Reader, f.bytes.Size = bytes.NewReader(data), int64(len(data))
	return &f
}

// record is the object of a key, uncompressed.
type record struct {
	specimen
	key  *Key
	body []byte
}

func recordsOf(t testing.TB, all []specimen, wanted func(*File, *Key) bool) (records []record) {
	for _, s := range all {
		for _, key := range append(slices.Clip(s.Keys), s.streamers) {
			if key != nil && wanted(s.File, key) {
				body, err := s.record(key)
				require.NoError(t, err)
				records = append(records, record{s, key, body})
			}
		}
	}
	return records
}

// edited returns a file with an edited copy of the record at its end, and the key of that.
func (r record) edited(edits []byte) (*File, *Key) {
	data, key := slices.Concat(r.data, r.body), *r.key
	fuzzing.Edit(data[len(r.data):], edits)
	key.at, key.stored = int64(len(r.data)-key.keyLen), key.keyLen+len(r.body)
	return r.over(data), &key
}

func fuzzEach[T any](f *testing.F, all []T, try func(t *testing.T, one T, edits []byte)) {
	for i := range all {
		f.Add(uint16(i), []byte{byte(37 * i), byte(i), 1, 0})
	}
	f.Fuzz(func(t *testing.T, which uint16, edits []byte) {
		fuzzing.LimitAllocation(t, allocationLimit)
		try(t, all[int(which)%len(all)], edits)
	})
}

// keyBytes returns the positions of the header, of every key, and of the directories and their lists of keys.
func (s specimen) keyBytes(t testing.TB) (positions []int64) {
	h, err := s.readHeader()
	require.NoError(t, err)
	add := func(at int64, n int) {
		for i := range int64(n) {
			positions = append(positions, at+i)
		}
	}
	add(0, int(h.begin))
	for at := h.begin; ; {
		if gap := s.gapAt(at); gap > 0 {
			add(at, 4)
			at += gap
			continue
		}
		key, _, err := s.keyAt(at)
		switch {
		case err != nil:
			return positions
		case key.Class == "TFile" || key.isDirectory():
			add(at, key.stored)
		default:
			add(at, key.keyLen)
		}
		at += int64(key.stored)
	}
}

func FuzzKeys(f *testing.F) {
	all := specimens(f, "directories", "big_offsets", "unclosed", "autosaved", "rntuple/spread")
	positions := map[*File][]int64{}
	for _, s := range all {
		positions[s.File] = s.keyBytes(f)
	}
	fuzzEach(f, all, func(t *testing.T, s specimen, edits []byte) {
		data, keys := slices.Clone(s.data), make([]byte, len(positions[s.File]))
		for i, at := range positions[s.File] {
			keys[i] = data[at]
		}
		fuzzing.Edit(keys, edits)
		for i, at := range positions[s.File] {
			data[at] = keys[i]
		}
		data = data[:len(data)-len(edits)%4*len(data)/16] // the bytes after the last edit say how much is cut off
		file, err := Open(bytes.NewReader(data), int64(len(data)), "", Options{Recover: true})
		if err != nil {
			return
		}
		readTrees(t, file)
	})
}

func FuzzStreamerInfos(f *testing.F) {
	all := specimens(f, "cms_model", "containers", "corners", "pointers_split99", "versions", "oldstyle", "opaque", "embedded")
	isInfos := func(file *File, key *Key) bool { return key == file.streamers }
	fuzzEach(f, recordsOf(f, all, isInfos), func(t *testing.T, r record, edits []byte) {
		file, key := r.edited(edits)
		file.streamers = key
		file.descriptions = sync.OnceValues(file.readDescriptions)
		for _, tree := range readTrees(t, file) {
			for i, p := range tree.Schema().Products {
				_, err := wire.NewRows(p.Type, Form(t.Context(), tree, i, events.Range{End: 1}))
				require.NoError(t, err)
			}
		}
	})
}

func FuzzTree(f *testing.F) {
	all := specimens(f, "corners", "embedded", "irregular", "oldstyle", "pointers_split99", "ragged", "unclosed", "nano", "opaque")
	fuzzEach(f, recordsOf(f, all, (*File).IsTree), func(t *testing.T, r record, edits []byte) {
		file, key := r.edited(edits)
		if tree, err := file.Tree(key); err == nil {
			_ = readTree(t, tree)
		}
	})
}

func FuzzObject(f *testing.F) {
	fuzzEach(f, recordsOf(f, specimens(f, "beside"), (*File).IsObject), func(t *testing.T, r record, edits []byte) {
		file, key := r.edited(edits)
		if object, err := file.Object(key); err == nil {
			eventstest.RequireWellFormed(t, &object.Value, 1)
		}
	})
}

// unpacked is a product of a tree whose baskets all lie uncompressed in data.
type unpacked struct {
	tree *ttree
	top  *branch
	data []byte
	// own is the product's part of data.
	own events.Range
}

func unpack(t testing.TB, r record) (products []unpacked) {
	tree, err := r.openTTree(r.key)
	require.NoError(t, err)
	data := []byte{0} // no basket is at byte 0
	for _, p := range tree.products {
		start := int64(len(data))
		for b := range p.branch.all() {
			for i := range b.baskets {
				data = r.appendBasket(t, data, &b.baskets[i])
			}
		}
		products = append(products, unpacked{tree: tree, top: p.branch, own: events.Range{Start: start, End: int64(len(data))}})
	}
	for i := range products {
		products[i].data = data
	}
	return products
}

// appendBasket moves a basket to the end of data, uncompressed.
func (s specimen) appendBasket(t testing.TB, data []byte, l *basketLocation) []byte {
	if l.embedded != nil {
		return data
	}
	key, _, err := s.keyAt(l.at)
	require.NoError(t, err)
	body, err := s.record(key)
	require.NoError(t, err)
	head := slices.Clone(s.data[l.at:][:key.keyLen])
	l.at, l.stored = int64(len(data)), len(head)+len(body)
	const positionAt = 18 // the keys of baskets are always wide
	binary.BigEndian.PutUint32(head, uint32(l.stored))
	binary.BigEndian.PutUint64(head[positionAt:], uint64(l.at))
	return append(append(data, head...), body...)
}

// open returns a tree of the product alone, about which nothing has been learned.
func (u unpacked) open(t testing.TB, edits []byte) *ttree {
	data := slices.Clone(u.data)
	fuzzing.Edit(data[u.own.Start:u.own.End], edits)
	tree := &ttree{
		file: specimen{File: u.tree.file}.over(data), key: u.tree.key, catalog: u.tree.catalog, schema: u.tree.schema,
		products: []*product{{branch: u.top}},
	}
	require.NoError(t, errors.Join(tree.compile(tree.products[0]), tree.publish()))
	return tree
}

func (u unpacked) read(t testing.TB, edits []byte) error { return readTree(t, u.open(t, edits)) }

func FuzzBaskets(f *testing.F) {
	var products []unpacked
	all := specimens(f, "leaves_zlib", "containers", "classes_split0", "classes_split99", "classes_objectwise", "irregular",
		"pointers_split0", "pointers_split99", "rootclasses_split0", "rootclasses_split99", "versions", "oldstyle", "ragged")
	for _, r := range recordsOf(f, all, (*File).IsTree) {
		products = append(products, unpack(f, r)...)
	}
	for _, u := range products {
		require.NoError(f, u.read(f, nil))
	}
	fuzzEach(f, products, func(t *testing.T, u unpacked, edits []byte) { _ = u.read(t, edits) })
}

func readTrees(t testing.TB, f *File) (trees []events.Source) {
	for _, key := range f.Keys {
		if !f.IsTree(key) {
			continue
		}
		if tree, err := f.Tree(key); err == nil && readTree(t, tree) == nil {
			trees = append(trees, tree)
		}
	}
	return trees
}

// readTree reads each product, settling it if need be, and returns what was wrong with them.
func readTree(t testing.TB, tree events.Source) (failures error) {
	for i := range tree.Schema().Products {
		err := readProduct(t, tree, i)
		for round := 0; errors.Is(err, events.ErrStaleSchema); round++ {
			require.Less(t, round, 2, "settling does not help: %v", err)
			if err = tree.(events.Settler).Settle(t.Context(), []int{i}, events.All, 1); err == nil {
				err = readProduct(t, tree, i)
			}
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// readProduct sizes its batches by the product's streams, as a conversion does.
func readProduct(t testing.TB, tree events.Source, product int) error {
	const batchBytes = 1 << 20
	total := float64(batchBytes)
	for _, stream := range tree.Streams(product) {
		for _, segment := range stream {
			require.GreaterOrEqual(t, min(segment.Bytes, segment.Stored, segment.End), int64(0))
			total += float64(segment.Bytes)
		}
	}
	r, b := tree.NewReader([]int{product}), events.NewBatch(tree.Schema(), []int{product})
	defer r.Close()
	defer b.Release()
	entries := tree.Schema().Products[product].Entries
	for step := max(1, int64(float64(entries)*batchBytes/total)); b.End < entries; {
		b.Reset(events.Range{Start: b.End, End: b.End + min(step, entries-b.End)})
		if err := r.Read(b); err != nil {
			return err
		}
		eventstest.RequireWellFormed(t, &b.Columns[0], b.Len())
	}
	return nil
}
