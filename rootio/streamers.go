package rootio

import (
	"fmt"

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
	record, keyLen, err = f.streamerRecord()
	if err != nil {
		return nil, 0, rootfile.Explain(f.explainAge(err))
	}
	return record, keyLen, nil
}

func (f *File) streamerRecord() (record []byte, keyLen int, err error) {
	if f.streamers == nil {
		return nil, 0, nil
	}
	record, err = f.record(f.streamers)
	if err != nil {
		return nil, 0, fmt.Errorf("streamer infos: %w", err)
	}
	return record, f.streamers.keyLen, nil
}

func (f *File) readCatalog() (*wire.Catalog, error) {
	record, keyLen, err := f.streamerRecord()
	if err != nil {
		return wire.NewCatalog(), err
	}
	own, err := ParseStreamers(record, keyLen)
	if err != nil {
		return nil, err
	}
	catalog := wire.NewCatalog(own.classes...)
	if f.options.FirstRevision {
		return catalog, nil
	}
	var lent []*wire.Streamer
	for _, streamers := range f.options.Lent {
		lent = append(lent, streamers.classes...)
	}
	return catalog.Revised(lent), nil
}
