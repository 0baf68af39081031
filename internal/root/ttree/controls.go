package ttree

import (
	"encoding/binary"
	"math"
	"reflect"
	"strings"
	"unsafe"

	"github.com/klauspost/compress/zlib"
	"go-hep.org/x/hep/groot/rbase"
	"go-hep.org/x/hep/groot/rbytes"
	"go-hep.org/x/hep/groot/riofs"
	"go-hep.org/x/hep/groot/rtree"
)

// controls reach the fields of a go-hep branch that its API does not. They are those of the version in go.mod: with
// others, every test of this package fails.
type controls struct {
	branch rtree.Branch
	// flushAt is the size at which the branch writes its basket out, and compression is ROOT's code for how.
	flushAt, compression *int
	basket               **rtree.Basket
}

// field returns the address of a field, exported or not, of the struct that a pointer leads to.
func field[T any](pointer any, path ...string) *T {
	v := reflect.ValueOf(pointer).Elem()
	for _, name := range path {
		v = v.FieldByName(name)
	}
	return reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Interface().(*T)
}

// withName replaces the name that a new file stores, which go-hep takes from its path.
func withName(name string) riofs.FileOption {
	return func(f *riofs.File) error {
		*field[string](f, "id") = name
		field[rbase.Named](f, "dir", "dir", "named").SetName(name)
		return nil
	}
}

func takeControl(written rtree.Branch, b *branch) controls {
	if !isStale(b.title, b.Name, written.Title()) {
		field[rbase.Named](written, "named").SetTitle(b.title)
	}
	if count := written.Leaves()[0].LeafCount(); count != nil {
		// Without this, ROOT's copy of the tree would not learn how long the lists get.
		*field[bool](count, "tleaf", "hasrange") = true
	}
	c := controls{
		branch: written, flushAt: field[int](written, "basketSize"), compression: field[int](written, "compress"),
		basket: field[*rtree.Basket](written, "ctx", "bk"),
	}
	// Left to itself, go-hep never ends a basket of empty lists, and may end a branch with an empty basket.
	*c.flushAt = math.MaxInt32
	return c
}

// isStale reports whether a title is a leaf list with other lengths than the right one, or with a packed type.
func isStale(title, name, leafList string) bool {
	rest, isList := strings.CutPrefix(title, name)
	return isList && (strings.HasPrefix(rest, "[") && !strings.HasPrefix(leafList, title) ||
		strings.HasPrefix(rest, "/f") || strings.HasPrefix(rest, "/d"))
}

//go:linkname createNewBasket go-hep.org/x/hep/groot/rtree.(*tbranch).createNewBasket
func createNewBasket(branch unsafe.Pointer)

// rootBasketSize is the size that a branch and its baskets declare, which ROOT allocates to read or copy them.
const rootBasketSize = 32000

// nextBasket must follow a flush of the tree, which leaves the branch without one.
func (c controls) nextBasket() {
	createNewBasket(reflect.ValueOf(c.branch).UnsafePointer())
	*c.flushAt = math.MaxInt32
}

// endBasket must come before a flush. It turns compression off for a basket that would hardly shrink. go-hep stores
// one that grows by a few bytes, and readers, who go by the sizes, would take the compressed bytes for the values.
func (c controls) endBasket(trial *zlib.Writer) {
	const zlibLevel1, margin = 101, 64
	var packed byteCount
	data := (*field[*rbytes.WBuffer](*c.basket, "wbuf")).Bytes()
	offsets := *field[[]int32](*c.basket, "offsets")
	offsets = offsets[:min(len(offsets), *field[int](*c.basket, "nevbuf"))]
	trial.Reset(&packed)
	// A byteCount does not fail.
	_, _ = trial.Write(data)
	_ = binary.Write(trial, binary.BigEndian, offsets)
	_ = trial.Close()
	*c.flushAt, *c.compression = rootBasketSize, 0
	if size := len(data) + offsetBytes*len(offsets); int(packed)+margin+size/margin < size {
		*c.compression = zlibLevel1
	}
}

type byteCount int

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}

// firstOffsets is the room for entry offsets with which go-hep starts a basket.
const firstOffsets = 1000

// mendOffsets must follow an entry of more than firstOffsets bytes. go-hep takes the size of such an entry for the
// room that it has for offsets, and would later run past their end.
func (c controls) mendOffsets() {
	if offsets := *field[[]int32](*c.basket, "offsets"); len(offsets) > 0 {
		*field[int](*c.basket, "nevsize") = len(offsets)
	}
}
