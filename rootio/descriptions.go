package rootio

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"example.org/root2h5/internal/root/wire"
)

// descriptions are a file's streamer infos, and all that is made from them alone. The files of one dataset usually have
// the same, byte for byte, and then share one value: parsing and compiling costs more than reading a small file.
type descriptions struct {
	descriptionsOrigin
	// record is the uncompressed list of streamer infos, and is nil if the file has none.
	record  func() ([]byte, error)
	catalog func() (*wire.Catalog, error)
	plans   wire.Plans
}

// descriptionsOrigin is all that decides a file's descriptions.
type descriptionsOrigin struct {
	// stored is the list of streamer infos as it lies in the file, and is nil if the file has none.
	stored        []byte
	size, keyLen  int
	lent          []*Streamers
	firstRevision bool
}

func (o descriptionsOrigin) equal(other descriptionsOrigin) bool {
	return o.size == other.size && o.keyLen == other.keyLen && o.firstRevision == other.firstRevision &&
		slices.Equal(o.lent, other.lent) && bytes.Equal(o.stored, other.stored) &&
		(o.stored == nil) == (other.stored == nil) // an empty record is damage, and no record is not
}

func (f *File) readDescriptions() (*descriptions, error) {
	origin := descriptionsOrigin{lent: slices.Clone(f.options.Lent), firstRevision: f.options.FirstRevision}
	if f.streamers != nil {
		stored, err := f.storedRecord(f.streamers)
		if err != nil {
			return nil, fmt.Errorf("streamer infos: %w", err)
		}
		origin.stored = stored
		origin.size = f.streamers.size
		origin.keyLen = f.streamers.keyLen
	}
	d := recentDescriptions.get(origin)
	if _, err := d.record(); err != nil {
		return nil, fmt.Errorf("streamer infos: record at byte %d: %w", f.streamers.at, err)
	}
	return d, nil
}

func newDescriptions(origin descriptionsOrigin) *descriptions {
	d := &descriptions{descriptionsOrigin: origin}
	d.record = sync.OnceValues(func() ([]byte, error) { return expandRecord(d.stored, d.size) })
	d.catalog = sync.OnceValues(d.parseCatalog)
	return d
}

func (d *descriptions) parseCatalog() (*wire.Catalog, error) {
	record, err := d.record()
	if err != nil {
		return nil, err
	}
	own, err := ParseStreamers(record, d.keyLen)
	if err != nil {
		return nil, err
	}
	catalog := wire.NewCatalog(own.classes...)
	if d.firstRevision {
		return catalog, nil
	}
	var lent []*wire.Streamer
	for _, streamers := range d.lent {
		lent = append(lent, streamers.classes...)
	}
	return catalog.Revised(lent), nil
}

// recentDescriptions saves time, and has no effect on what is read from any file.
var recentDescriptions descriptionsCache

type descriptionsCache struct {
	mu    sync.Mutex      // guards known
	known []*descriptions // newest first
}

// get returns the descriptions with an origin, which are parsed when they are first needed.
func (c *descriptionsCache) get(origin descriptionsOrigin) *descriptions {
	const mostKept, largestKept = 4, 4 << 20
	if max(origin.size, len(origin.stored)) > largestKept {
		return newDescriptions(origin)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.known, func(d *descriptions) bool { return d.equal(origin) }); i >= 0 {
		return c.known[i]
	}
	d := newDescriptions(origin)
	c.known = slices.Insert(c.known[:min(len(c.known), mostKept-1)], 0, d)
	return d
}
