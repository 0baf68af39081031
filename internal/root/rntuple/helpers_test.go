package rntuple

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/rootfile"
	"example.org/root2h5/schema"
)

// bareFixtures have neither compression nor page checksums, and each envelope is in one key.
var bareFixtures = []string{"types_none", "encodings", "extended", "projected", "streamed", "unreadable"}

var allFixtures = append([]string{"types_zstd", "spread"}, bareFixtures...)

// fixture is the bytes of a file, and where its parts were before any test altered them.
type fixture struct {
	data     []byte
	anchorAt int
	anchor
	*description
}

const anchorSize = 78

func load(t testing.TB, name string) fixture {
	data, err := os.ReadFile(filepath.Join("../../../testdata/rntuple", name+".root"))
	require.NoError(t, err)
	// The anchor's byte count, class version and epoch.
	f := fixture{data: data, anchorAt: bytes.LastIndex(data, []byte("\x40\x00\x00\x42\x00\x02\x00\x01"))}
	require.Positive(t, f.anchorAt)
	f.anchor, err = parseAnchor(f.anchorRecord())
	require.NoError(t, err)
	f.description, err = readDescription(&storage{f.file(), f.maxKeySize}, f.anchor)
	require.NoError(t, err)
	_, err = f.linkFields()
	require.NoError(t, err)
	return f
}

func (f fixture) clone() fixture {
	f.data = slices.Clone(f.data)
	return f
}

func (f fixture) anchorRecord() []byte   { return f.data[f.anchorAt:][:anchorSize] }
func (f fixture) envelope(l link) []byte { return f.data[l.at:][:l.stored] }

// reseal makes the checksums of a bare fixture right again.
func (f fixture) reseal() {
	seal := func(l link) []byte {
		content, checksum := cutChecksum(f.envelope(l))
		le.PutUint64(checksum, xxh3.Hash(content))
		return checksum
	}
	header := seal(f.header)
	copy(f.envelope(f.footer)[16:], header)
	seal(f.footer)
	for _, l := range f.pageLists {
		copy(f.envelope(l)[8:], header)
		seal(l)
	}
	members, checksum := cutChecksum(f.anchorRecord()[anchorPrefix:])
	binary.BigEndian.PutUint64(checksum, xxh3.Hash(members))
}

func (f fixture) file() rootfile.File {
	return rootfile.File{Reader: bytes.NewReader(f.data), Size: int64(len(f.data)), Name: "run7.root"}
}

func (f fixture) open() (*source, error) {
	s, err := Open(f.file(), []string{"Events"}, f.anchorRecord(), Options{Unsettled: true})
	if err != nil {
		return nil, err
	}
	return s.(*source), nil
}

// settled opens the fixture with the types that its data needs.
func (f fixture) settled(t testing.TB) *source {
	s, err := f.open()
	require.NoError(t, err)
	require.NoError(t, s.Settle(t.Context(), everyProduct(s), everyEntry(s), 2))
	return s
}

// fieldNamed returns the field with a path.
func (f fixture) fieldNamed(t testing.TB, path string) *field {
	i := slices.IndexFunc(f.fields, func(f *field) bool { return f.path() == path })
	require.GreaterOrEqual(t, i, 0, path)
	return f.fields[i]
}

// firstPage returns the bytes of the first page of a field's first column.
func (f fixture) firstPage(t testing.TB, path string) []byte {
	p := f.clusters[0].columns[f.fieldNamed(t, path).columns[0].forms[0].id].pages[0]
	return f.data[p.at:][:p.stored]
}

// headerRecords returns the contents of the header's record frames for a field and for its first column, if any.
func (f fixture) headerRecords(t testing.TB, path string) (field, column []byte) {
	header := frame{f.envelope(f.header)[16:], new(error)}
	for range 3 {
		header.text()
	}
	fields, columns := slices.Collect(header.records()), slices.Collect(header.records())
	named := f.fieldNamed(t, path)
	if len(named.columns) > 0 {
		column = columns[named.columns[0].forms[0].id].data
	}
	return fields[named.id].data, column
}

func everyProduct(s *source) []int {
	products := make([]int, len(s.products))
	for i := range products {
		products[i] = i
	}
	return products
}

func everyEntry(s *source) events.Range { return events.Range{End: s.schema.Entries} }

func productNamed(t testing.TB, s *source, name string) int {
	i := slices.IndexFunc(s.schema.Products, func(p schema.Product) bool { return p.Name == name })
	require.GreaterOrEqual(t, i, 0, name)
	return i
}

func read(s *source, entries events.Range, products ...int) ([]events.Column, error) {
	r, b := s.NewReader(products), events.NewBatch(s.schema, products)
	defer r.Close()
	b.Reset(entries)
	return b.Columns, r.Read(b)
}

// readWhole reads each product with a reader of its own.
func readWhole(t testing.TB, s *source) []events.Column {
	var whole []events.Column
	for i := range s.products {
		columns, err := read(s, everyEntry(s), i)
		require.NoError(t, err)
		whole = append(whole, columns...)
	}
	return whole
}
