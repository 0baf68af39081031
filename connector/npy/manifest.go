package npy

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

const (
	// formatVersion rises when a directory could be misread by the releases before it.
	formatVersion = 1

	manifestPath  = columnar.OwnName + "/manifest.json"
	metaDirectory = columnar.OwnName + "/meta"
	// largestDescription limits the manifest, and each piece of metadata.
	largestDescription = 1 << 30
	checksumSize       = 4
)

// envelope is the manifest's file.
type envelope struct {
	Version int
	// Checksum covers the text of Store.
	Checksum uint32
	Store    jsonText
}

// jsonText is json.RawMessage without the copy: it points into the bytes that were given to json.Unmarshal.
type jsonText []byte

func (t *jsonText) UnmarshalJSON(text []byte) error {
	*t = text
	return nil
}

// manifest is what a directory says about itself. Its text is percent-encoded, but for the schemas once decoded.
type manifest struct {
	// Items are kept as text, which for a histogram is a fraction of the size of the decoded item.
	Items []jsonText  `json:"items"`
	Meta  []metaEntry `json:"meta"`
}

// item is a tree, or an object that is described as a tree of one entry and one product.
type item struct {
	Path     string       `json:"path"`
	IsObject bool         `json:"object,omitempty"`
	Schema   *schema.Tree `json:"schema"`
	// Arrays has one entry for each of the plan's files.
	Arrays []arrayEntry `json:"arrays"`
}

type arrayEntry struct {
	Path string `json:"path"`
	Rows int64  `json:"rows"`
	// BlockRows is the rows that one of the Checksums covers. These are little-endian.
	BlockRows int64  `json:"block_rows"`
	Checksums []byte `json:"crc32c"`
}

type metaEntry struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	Checksum uint32 `json:"crc32c"`
}

// encode returns the manifest's file in pieces, so that the items are not copied.
func (m manifest) encode() (pieces [][]byte, err error) {
	meta, err := json.Marshal(m.Meta)
	if err != nil {
		return nil, err
	}
	store := [][]byte{[]byte(`{"items":[`)}
	for i, text := range m.Items {
		if i > 0 {
			store = append(store, []byte(","))
		}
		store = append(store, text)
	}
	store = append(store, fmt.Appendf(nil, `],"meta":%s}`, meta))
	var sum uint32
	for _, piece := range store {
		sum = crc32.Update(sum, columnar.Castagnoli, piece)
	}
	head := fmt.Appendf(nil, `{"root2h5_format":%d,"crc32c":%d,"store":`, formatVersion, sum)
	return slices.Concat([][]byte{head}, store, [][]byte{[]byte("}")}), nil
}

// decode takes only keys that are spelt as they were written, as other readers do. Into a struct, any case would pass.
func (e *envelope) decode(data []byte) error {
	var keys map[string]jsonText
	if err := json.Unmarshal(data, &keys); err != nil {
		return err
	}
	// A key that is missing or has the wrong type leaves a zero, which decodeManifest refuses.
	_ = json.Unmarshal(keys["root2h5_format"], &e.Version)
	_ = json.Unmarshal(keys["crc32c"], &e.Checksum)
	e.Store = keys["store"]
	return nil
}

func decodeManifest(data []byte) (m manifest, err error) {
	var e envelope
	switch err := e.decode(data); {
	case err != nil:
		return m, err
	case e.Version > formatVersion:
		return m, fmt.Errorf("it has format version %d, which needs a newer root2h5%.0w", e.Version, errors.ErrUnsupported)
	case e.Version < 1:
		return m, errors.New("it has no format version")
	case e.Checksum != columnar.Checksum(e.Store):
		return m, ErrChecksum
	}
	err = json.Unmarshal(e.Store, &m)
	return m, err
}

func decodeItem(text jsonText) (it item, err error) {
	if err := json.Unmarshal(text, &it); err != nil {
		return it, err
	}
	it.Schema, err = columnar.DecodeSchema(it.Schema)
	if err != nil {
		return it, fmt.Errorf("%q: %w", it.Path, err)
	}
	if it.IsObject && (len(it.Schema.Products) != 1 || it.Schema.Products[0].Entries != 1) {
		return it, fmt.Errorf("%q: an object has one value", it.Path)
	}
	return it, nil
}

// blockRows returns how many of a file's rows make a block of so many bytes.
func (f *file) blockRows(bytes int64) int64 { return max(1, bytes/f.width()) }

// fits reports whether an entry describes a file, with a checksum for each block.
func (f *file) fits(e arrayEntry) bool {
	if e.Path != f.Path || e.Rows < 0 || e.BlockRows < 1 || e.BlockRows > f.blockRows(columnar.LargestBlock) {
		return false
	}
	blocks := e.Rows/e.BlockRows + min(1, e.Rows%e.BlockRows)
	return int64(len(e.Checksums)/checksumSize) == blocks && (!f.single || e.Rows == 1)
}

// metaPaths returns a function that gives the path of each piece of metadata in turn.
func metaPaths() func(name string) string {
	d := newDirectory(metaDirectory)
	return func(name string) string { return d.claim(columnar.Numbered(columnar.EscapeName(name), 1), "") }
}
