package layout

import "example.org/root2h5/internal/store/columnar"

// The names that the format gives a meaning.
const (
	ownPath        = "/" + columnar.OwnName
	catalogName    = "catalog"
	checksumsGroup = "checksums"
	metaGroup      = "meta"

	versionAttr  = "root2h5_format"
	entriesAttr  = "entries"
	titleAttr    = "title"
	classAttr    = "cpp_type"
	datatypeAttr = "datatype"
	stringAttr   = "string"
	opaqueAttr   = "opaque"
	checksumAttr = "crc32c"
)

// attrText makes text fit for an HDF5 string. It is for people; the catalog has the exact bytes.
func attrText(s string) string { return columnar.PercentEncode(s, func(r rune) bool { return r == 0 }) }
