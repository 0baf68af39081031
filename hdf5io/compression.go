package hdf5io

import (
	"fmt"
	"strconv"
	"strings"
)

// Codec is a lossless compressor.
type Codec string

// The codecs. libhdf5 needs a plugin for Zstd (filter 32015) and for LZ4 (filter 32004).
const (
	None    Codec = "none"
	Deflate Codec = "deflate"
	Zstd    Codec = "zstd"
	LZ4     Codec = "lz4"
)

// Compression is a codec with its level. As text it is deflate:1, zstd:3, lz4 or none.
// The zero value makes no choice, and so compresses nothing.
type Compression struct {
	Codec Codec
	// Level is from 1 to 9 for Deflate, from 1 to 22 for Zstd, and otherwise 0.
	Level int
}

// levels has the least, the default and the greatest level of each codec.
var levels = map[Codec]struct{ least, usual, most int }{None: {}, Deflate: {1, 1, 9}, Zstd: {1, 3, 22}, LZ4: {}}

// ParseCompression is the inverse of [Compression.String]. A level that is left out is 1 for deflate and 3 for zstd.
func ParseCompression(text string) (Compression, error) {
	name, level, hasLevel := strings.Cut(text, ":")
	c := Compression{Codec(name), levels[Codec(name)].usual}
	var err error
	if hasLevel {
		c.Level, err = strconv.Atoi(level)
	}
	if err != nil || name == "" || c.Validate() != nil {
		return Compression{}, errCompression(text)
	}
	return c, nil
}

// Validate refuses an unknown codec, or a level that the codec does not have.
func (c Compression) Validate() error {
	if l, known := levels[c.Codec]; !known && c.Codec != "" || c.Level < l.least || c.Level > l.most {
		return errCompression(c.String())
	}
	return nil
}

func errCompression(text string) error {
	return fmt.Errorf("the compression %q is not none, lz4, deflate with a level from 1 to 9, or zstd with one from 1 to 22", text)
}

// Compresses reports whether there is a codec other than None.
func (c Compression) Compresses() bool { return c.Codec != "" && c.Codec != None }

// NeedsPlugin reports whether libhdf5 lacks the codec.
func (c Compression) NeedsPlugin() bool { return c.Codec == Zstd || c.Codec == LZ4 }

func (c Compression) String() string {
	switch {
	case c.Level != 0:
		return fmt.Sprintf("%s:%d", c.Codec, c.Level)
	case c.Codec == "":
		return string(None)
	}
	return string(c.Codec)
}

// MarshalText is String.
func (c Compression) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText is [ParseCompression].
func (c *Compression) UnmarshalText(text []byte) (err error) {
	*c, err = ParseCompression(string(text))
	return err
}
