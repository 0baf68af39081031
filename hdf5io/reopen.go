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
func Reopen(storage Storage, size int64) (*Writer, error) { return ReopenSealed(storage, size, nil) }

// ReopenSealed is [Reopen] for a file in which the objects at the given absolute paths count as sealed: see
// [GroupWriter.Seal]. They stay where they are, and are not read. If another program may have edited the file,
// first call [File.CheckReopen]: a sealed object might then link to an object that is about to move.
func ReopenSealed(storage Storage, size int64, sealed map[string]bool) (*Writer, error) {
	old, err := Open(storage, size)
	if err != nil {
		return nil, err
	}
	w, err := old.adoptAll(storage, sealed)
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

// CheckReopen returns the error with which [Reopen] would refuse the file, if any. It also refuses several links to
// an object that is at or below one of the paths that are to be given to [ReopenSealed].
func (f *File) CheckReopen(sealed map[string]bool) error {
	if err := f.reads.enter(); err != nil {
		return err
	}
	defer f.reads.leave()
	w, err := f.adoptAll(nil, sealed)
	if err != nil {
		return err
	}
	// Each sealed object is adopted on its own and forgotten, so that memory does not grow with their number.
	for _, g := range collect(w.root).groups {
		for _, child := range g.children.values {
			if !child.base().sealed {
				continue
			}
			a := adoption{from: f, to: w, objects: map[int64]ObjectWriter{}, withinSealed: true}
			if _, err := a.object(child.base().path, child.base().address, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// adoptAll returns a writer that has every object of the file. It writes nothing.
func (f *File) adoptAll(out io.WriterAt, sealed map[string]bool) (*Writer, error) {
	if f.base != 0 {
		return nil, errUserBlock
	}
	w := newWriter(out, f.size)
	if len(sealed) > 0 {
		if f.k < smallestK || f.k > defaultK {
			return nil, unsupported("keeping indexes of chunks whose K is %d", f.k)
		}
		w.k = f.k
	}
	a := adoption{from: f, to: w, objects: map[int64]ObjectWriter{}, sealed: sealed}
	root, err := a.object("/", f.root.address, 0)
	if err != nil {
		return nil, err
	}
	var ok bool
	w.root, ok = root.(*GroupWriter)
	if !ok {
		return nil, errors.New("the file changed while it was read")
	}
	return w, nil
}

// adoption turns the objects of a file into those of a writer.
type adoption struct {
	from    *File
	to      *Writer
	objects map[int64]ObjectWriter // by their old address
	// sealed has the paths of the objects that stay where they are, and withinSealed is set while one is checked.
	sealed       map[string]bool
	withinSealed bool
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
	h, err := a.from.readHeader(address)
	if err != nil {
		return nil, within(path, err)
	}
	old, err := object{file: a.from, path: path, address: address}.decode(h)
	if err != nil {
		return nil, within(path, err)
	}
	n := node{file: a.to, path: path, links: 1}
	rest, err := a.takeAttributes(&n, h)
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
func (a *adoption) takeAttributes(n *node, h header) (rest header, err error) {
	h, err = a.withDenseAttributes(h)
	if err != nil {
		return nil, err
	}
	for _, m := range h {
		switch m.kind {
		case msgAttributeInfo:
		case msgRefCount:
			if a.withinSealed {
				return nil, unsupported("keeping a second link to this object")
			}
		case msgAttribute:
			// An attribute of an unknown type may hold the addresses of objects, which are about to change.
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

// withDenseAttributes adds the attributes in dense storage to a header. libhdf5 moves them there when it adds a ninth.
func (a *adoption) withDenseAttributes(h header) (header, error) {
	dense, err := attributeKind.findDense(h)
	if err != nil || dense.heap == undefined {
		return h, err
	}
	attributes, err := attributeKind.readDense(a.from, dense)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(attributes, func(m message) bool { return len(m.body) > maxMessageSize }) {
		return nil, unsupported("keeping attributes in dense storage, as one of 64 KiB or more needs")
	}
	return slices.Concat(h, attributes), nil
}

func (a *adoption) group(n node, old *Group, h header, depth int) (*GroupWriter, error) {
	for _, m := range h {
		if !slices.Contains([]messageType{msgLinkInfo, msgGroupInfo, msgLink, msgSymbolTable}, m.kind) {
			return nil, within(n.path, unsupported("keeping a header message of type %d", m.kind))
		}
	}
	g := &GroupWriter{node: n}
	a.objects[old.address] = g
	for _, l := range old.links.values {
		path := childPath(g.path, l.name)
		if l.kind != hardLink {
			return nil, within(path, unsupported("keeping a link that is not a hard one"))
		}
		if a.sealed[path] {
			g.setSealed(l.name, l.address)
			continue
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
		return d, h.checkSame(datasetMessages(d.datatype, d.shape, d.layout))
	}
	d := &DatasetWriter{node: n, old: old}
	spec := DatasetSpec{Type: old.Type(), Dims: old.shape[1:], ChunkRows: old.layout.chunk[0], Filters: old.Filters()}
	if d.configure(spec) != nil || d.adopt(old.Rows(), old.chunks) != nil {
		return nil, errForeignDataset
	}
	old.chunks = d.chunks
	d.finished = true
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
		size += len(encoded)
		if !bytes.Contains(replacement, encoded) {
			return errForeignDataset
		}
	}
	if size != len(replacement) {
		return errForeignDataset
	}
	return nil
}
