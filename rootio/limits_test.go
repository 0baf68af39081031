package rootio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go-hep.org/x/hep/groot/riofs"
	"go-hep.org/x/hep/groot/rtree"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/internal/testing/fuzzing"
)

// writeTree has go-hep write a tree inside some directories, with one entry in which each branch is 7, and reads it.
func writeTree(t *testing.T, directories int, branches ...string) (*eventstest.Source, error) {
	name := filepath.Join(t.TempDir(), "tree.root")
	out, err := riofs.Create(name, riofs.WithoutCompression())
	require.NoError(t, err)
	var dir riofs.Directory = out
	for range directories {
		dir, err = dir.Mkdir("d")
		require.NoError(t, err)
	}
	var vars []rtree.WriteVar
	for _, name := range branches {
		vars = append(vars, rtree.WriteVar{Name: name, Value: new(int32(7))})
	}
	w, err := rtree.NewWriter(dir, "Events", vars, rtree.WithBasketSize(100), rtree.WithoutCompression())
	require.NoError(t, err)
	_, err = w.Write()
	require.NoError(t, errors.Join(err, w.Close(), out.Close()))

	data, err := os.ReadFile(name)
	require.NoError(t, err)
	f, err := Open(bytes.NewReader(data), int64(len(data)), "tree.root", Options{})
	if err != nil {
		return nil, err
	}
	tree, err := f.Tree(f.Keys[0])
	if err != nil {
		return nil, err
	}
	return eventstest.Load(tree, 1)
}

func requireLimit(t *testing.T, err error, message string) {
	require.ErrorContains(t, err, message)
	require.ErrorIs(t, err, errors.ErrUnsupported)
	require.NotContains(t, err.Error(), "damaged")
}

func TestTenThousandBranches(t *testing.T) {
	names := make([]string, 10_000)
	for i := range names {
		names[i] = "b" + strconv.Itoa(i)
	}
	tree, err := writeTree(t, 0, names...)
	require.NoError(t, err)
	require.Len(t, tree.Columns, len(names))
	assert.EqualValues(t, 7, tree.Columns[len(names)-1].Int(0))
}

func TestLimitOfNames(t *testing.T) {
	_, err := writeTree(t, 0, strings.Repeat("n", 16384))
	require.NoError(t, err)
	_, err = writeTree(t, 0, strings.Repeat("n", 16385))
	requireLimit(t, err, "has 16385 bytes, and the limit is 16384")
}

func TestLimitOfDirectories(t *testing.T) {
	_, err := writeTree(t, 100, "x")
	require.NoError(t, err)
	_, err = writeTree(t, 101, "x")
	requireLimit(t, err, "directories are nested deeper than the limit of 100")
}

// Each count starts just short of its limit, as if the tree had many more branches before these.
func TestLimitsOfBranches(t *testing.T) {
	r := recordsOf(t, specimens(t, "classes_split99"), (*File).IsTree)[0]
	object, err := r.decode(r.key)
	require.NoError(t, err)
	parse := func(branches, leaves, depth int) error {
		p := newBranchParser(r.File)
		p.branchCount, p.leafCount = branches, leaves
		_, err := p.children(object, depth)
		return err
	}
	requireLimit(t, parse(wire.MaxBranches-1, 0, 0), "more branches than the limit of 200000")
	requireLimit(t, parse(0, wire.MaxBranches-1, 0), "more leaves than the limit of 200000")
	requireLimit(t, parse(0, 0, maxBranchDepth), "nested deeper than the limit of 25")

	tree, err := r.openTTree(r.key)
	require.NoError(t, err)
	first := tree.products[0]
	require.NoError(t, tree.compile(first))
	require.Error(t, tree.tally.Update(new(int), 1_000_000))
	requireLimit(t, tree.compile(first), "more members than the limit of 1000000")
}

// productOf returns the first product of a fixture that has the given name, with its baskets uncompressed.
func productOf(t *testing.T, fixture, name string) unpacked {
	products := unpack(t, recordsOf(t, specimens(t, fixture), (*File).IsTree)[0])
	return products[slices.IndexFunc(products, func(u unpacked) bool { return u.top.name == name })]
}

func TestBasketsThatAreRefused(t *testing.T) {
	u := productOf(t, "nano", "event")
	key := u.data[u.own.Start:]
	key[25]++
	require.ErrorContains(t, u.read(t, nil), "its key says that it is at byte")
	require.ErrorContains(t, u.read(t, nil), "the file seems damaged")

	err := new(basket).index(basketHeader{entries: 1, features: 2}, nil, 0)
	requireLimit(t, err, "I/O features 0x2")
}

func TestFalseCountOfEntriesAllocatesLittle(t *testing.T) {
	u := productOf(t, "classes_split99", "trackList")
	for b := range u.top.all() {
		b.end = 1<<31 - 1
		b.baskets[len(b.baskets)-1].End = b.end
	}
	fuzzing.LimitAllocation(t, 64<<20)
	require.ErrorContains(t, u.read(t, nil), "and its branch says")
}

// The sizes of two entries are wrong and add up right, so only a batch that ends between them notices.
func TestSettlingFindsWhatOneBatchDid(t *testing.T) {
	u := productOf(t, "classes_split99", "trackList")
	l := u.top.children[0].baskets[0]
	table := u.data[l.at+int64(l.stored)-4*(l.Len()+1):]
	binary.BigEndian.PutUint32(table[4*2:], binary.BigEndian.Uint32(table[4*2:])+1)
	tree := u.open(t, nil)
	_, err := eventstest.Load(tree, 2)
	require.ErrorIs(t, err, events.ErrStaleSchema)
	require.NoError(t, tree.Settle(t.Context(), []int{0}, events.All, 1))
	_, err = eventstest.Load(tree, 2)
	require.NoError(t, err)
	assert.Contains(t, tree.Schema().Products[0].Type.String(), "opaque")
}

func TestFileThatShrinksIsNotCalledDamaged(t *testing.T) {
	s := specimens(t, "nano")[0]
	s.bytes.Reader = bytes.NewReader(nil)
	_, err := s.Tree(s.Keys[0])
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Regexp(t, `reading byte \d+: the file has become shorter: unexpected EOF$`, err.Error())
}
