package rootio

import (
	"fmt"
	"slices"

	"example.org/root2h5/internal/root/rootfile"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// Streamers are the class descriptions (streamer infos) of one file, which [Options.Lent] lends to another.
// They never change, and any number of files may share them.
type Streamers struct{ classes []*wire.Streamer }

// Streamers returns the descriptions that the file itself holds, without any that were lent to it.
func (f *File) Streamers() (*Streamers, error) {
	record, keyLen, err := f.StreamerInfos()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.bytes.Name, err)
	}
	streamers, err := ParseStreamers(record, keyLen)
	if err != nil {
		return nil, f.bytes.Wrap(f.explainAge(err))
	}
	return streamers, nil
}

// ParseStreamers reads the descriptions in what [File.StreamerInfos] has returned.
func ParseStreamers(record []byte, keyLen int) (*Streamers, error) {
	if record == nil {
		return &Streamers{}, nil
	}
	classes, err := wire.ParseStreamers(record, keyLen)
	if err != nil {
		return nil, fmt.Errorf("streamer infos: %w", err)
	}
	return &Streamers{classes}, nil
}

// LacksDescription reports whether a type is opaque because its file does not describe a class.
// Descriptions from another file, in [Options.Lent], may then decode it.
func LacksDescription(t *schema.Type) bool {
	return t.Kind == schema.Opaque && wire.LacksDescription(t.Reason)
}

// StreamerInfos returns the file's class descriptions as ROOT wrote them: a TList, whose internal references
// count from keyLen bytes before it. It is nil if the file has none.
func (f *File) StreamerInfos() (record []byte, keyLen int, err error) {
	d, err := f.descriptions()
	if err != nil {
		return nil, 0, rootfile.Explain(f.explainAge(err))
	}
	record, err = d.record()
	return slices.Clone(record), d.keyLen, err // other files share the record
}

func (f *File) catalog() (*wire.Catalog, error) {
	d, err := f.descriptions()
	if err != nil {
		return nil, err
	}
	return d.catalog()
}

// plans may be called only once catalog has succeeded.
func (f *File) plans() *wire.Plans {
	d, _ := f.descriptions()
	return &d.plans
}
