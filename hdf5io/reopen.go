package hdf5io

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// Storage is a file that can be changed in place. It allows concurrent writes to disjoint ranges.
type Storage interface {
	io.ReaderAt
	io.WriterAt
	// Sync returns once all earlier writes would outlast a crash.
	Sync() error
}

// Reopen returns a writer that already has every object of a file of size bytes, which a [Writer] wrote.
// Data stays where it is, and all that is new goes after the file's recorded end. Close then syncs, replaces the
// superblock in one small write, and syncs again. So a crash or failure at any point leaves the old content or the new.
// The old metadata becomes dead space.
//
// Groups and attributes that other programs have added are kept. If anything would be lost or changed, such as
// a soft link, a dataset with other settings or an attribute that cannot be read, the error matches [errors.ErrUnsupported].
func Reopen(storage Storage, size int64) (*Writer, error) {
	old, err := Open(storage, size)
	if err != nil {
		return nil, err
	}
	w, err := old.adoptAll(storage)
	if err != nil {
		return nil, err
	}
	w.sync = storage.Sync
	return w, nil
}

// StartOver is [Reopen] for a writer that has none of the file's objects. They stay readable until Close,
// which leaves the new content alone in the file, after the dead space of the old.
func StartOver(storage Storage, size int64) (*Writer, error) {
	old, err := Open(storage, size)
	if err != nil {
		return nil, err
	}
	if old.base != 0 {
		return nil, errUserBlock
	}
	w := newEmptyWriter(storage, old.size)
	w.sync = storage.Sync
	return w, nil
}

var errUserBlock = unsupported("continuing a file with a user block")

// CheckReopen returns the error with which [Reopen] would refuse the file, if any.
func (f *File) CheckReopen() error {
	if err := f.reads.enter(); err != nil {
		return err
	}
	defer f.reads.leave()
	_, err := f.adoptAll(nil)
	return err
}

// adoptAll returns a writer that has every object of the file. It writes nothing.
func (f *File) adoptAll(out io.WriterAt) (*Writer, error) {
	if f.base != 0 {
		return nil, errUserBlock
	}
	w := newWriter(out, f.size)
	a := adoption{from: f, to: w, objects: map[int64]ObjectWriter{}}
	root, err := a.object("/", f.root.address, 0)
	if err != nil {
		return nil, err
	}
	var ok bool
	if w.root, ok = root.(*GroupWriter); !ok {
		return nil, errors.New("the file changed while it was read")
	}
	return w, nil
}

// adoption turns the objects of a file into those of a writer.
type adoption struct {
	from    *File
	to      *Writer
	objects map[int64]ObjectWriter // by their old address
}

// object adopts an object unless another link has led to it already, and counts the link.
func (a *adoption) object(path string, address int64, depth int) (adopted ObjectWriter, err error) {
	const deepest = 1000
	if known, ok := a.objects[address]; ok {
		known.base().links++
		return known, nil
	}
	if depth > deepest {
		return nil, unsupported("continuing a file with groups over %d deep", deepest)
	}
	old, err := a.from.open(path, address)
	if err != nil {
		return nil, err
	}
	n := node{file: a.to, path: path, links: 1}
	rest, err := a.takeAttributes(&n, address)
	if err != nil {
		return nil, within(path, err)
	}
	if group, ok := old.(*Group); ok {
		return a.group(n, group, rest, depth)
	}
	adopted, err = a.dataset(n, old.(*Dataset), rest)
	a.objects[address] = adopted
	return adopted, within(path, err)
}

// takeAttributes copies the attributes in a header as they are, and returns the messages that say what the object is.
func (a *adoption) takeAttributes(n *node, address int64) (rest header, err error) {
	h, err := a.from.readHeader(address)
	if err != nil {
		return nil, err
	}
	if dense, _ := attributeKind.findDense(h); dense.heap != undefined {
		return nil, unsupported("keeping attributes in dense storage, as one of 64 KiB or more needs")
	}
	for _, m := range h {
		switch m.kind {
		case msgAttributeInfo, msgRefCount:
		case msgAttribute:
			// One of an unknown type may hold the addresses of objects, which are about to change.
			attr := decodeAttribute(&cursor{rest: m.body})
			if _, err := attr.array(); err != nil {
				return nil, within("cannot keep the attribute "+attr.name, err)
			}
			n.attrs.set(attr.name, m.body)
		default:
			rest = append(rest, m)
		}
	}
	return rest, nil
}

func (a *adoption) group(n node, old *Group, h header, depth int) (*GroupWriter, error) {
	for _, m := range h {
		if !slices.Contains([]messageType{msgLinkInfo, msgGroupInfo, msgLink, msgSymbolTable}, m.kind) {
			return nil, within(n.path, unsupported("keeping a header message of type %d", m.kind))
		}
	}
	g := &GroupWriter{node: n}
	a.objects[old.address], a.to.groups = g, append(a.to.groups, g)
	for _, l := range old.links.values {
		path := childPath(g.path, l.name)
		if l.kind != hardLink {
			return nil, within(path, unsupported("keeping a link that is not a hard one"))
		}
		child, err := a.object(path, l.address, depth+1)
		if err != nil {
			return nil, err
		}
		g.children.set(l.name, child)
	}
	return g, nil
}

var errForeignDataset = unsupported("keeping a dataset that another program wrote or changed")

func (a *adoption) dataset(n node, old *Dataset, h header) (ObjectWriter, error) {
	if old.datatype.class == classFixedString {
		return nil, errForeignDataset
	}
	if old.layout.class != layoutChunked {
		d := &fixedWriter{node: n, datatype: old.Type(), shape: old.shape, layout: old.layout}
		a.to.fixed = append(a.to.fixed, d)
		return d, h.checkSame(datasetMessages(d.datatype, d.shape, d.layout))
	}
	d := &DatasetWriter{node: n, old: old}
	a.to.datasets = append(a.to.datasets, d)
	spec := DatasetSpec{Type: old.Type(), Dims: old.shape[1:], ChunkRows: old.layout.chunk[0], Filters: old.Filters()}
	if d.configure(spec) != nil || d.adopt(old.Rows(), old.chunks) != nil {
		return nil, errForeignDataset
	}
	old.chunks, d.finished = d.chunks, true
	for i, m := range h {
		// Filters that lack their names lose nothing by getting them.
		if m.kind == msgPipeline && bytes.Equal(m.body, d.pipeline.encodeWith(nil)) {
			h[i].body = d.pipeline.encode()
		}
	}
	return d, h.checkSame(d.description(old.layout.place.address))
}

// checkSame refuses a header unless it has just the messages that would replace it, in any order.
func (h header) checkSame(replacement messages) error {
	size := 0
	for _, m := range h {
		var encoded messages
		encoded.add(m.kind, m.body)
		if size += len(encoded); !bytes.Contains(replacement, encoded) {
			return errForeignDataset
		}
	}
	if size != len(replacement) {
		return errForeignDataset
	}
	return nil
}
