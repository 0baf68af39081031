package zip

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"

	"example.org/root2h5/internal/codec/simd"
)

// Setting is a compression as ROOT numbers it: 100 times the algorithm, plus a level from 1 to 9.
// As text it is zlib:1, lzma:1, lz4, zstd:5 or none. The zero value is [DefaultSetting].
type Setting int

// Settings that have a name.
const (
	DefaultSetting Setting = 101
	// Uncompressed is zlib at level 0, which ROOT takes to mean no compression.
	Uncompressed Setting = 100
)

// compressor is an algorithm that can be written.
type compressor struct {
	name string
	// header is the two letters and the version with which its blocks start.
	header string
	// usual is the level of a setting that gives none.
	usual int
	// compress appends a block's payload to dst.
	compress func(dst, src []byte, level int) ([]byte, error)
}

// compressors has the algorithms by ROOT's numbers.
var compressors = [...]compressor{
	1: {"zlib", "ZL\x08", 1, compressZlib},
	2: {"lzma", "XZ\x00", 1, compressXZ},
	4: {"lz4", "L4\x01", 1, compressLZ4},
	5: {"zstd", "ZS\x01", 5, compressZstd},
}

// UnmarshalText sets the setting from its name. It takes "deflate" for "zlib".
func (s *Setting) UnmarshalText(text []byte) error {
	if string(text) == "none" {
		*s = Uncompressed
		return nil
	}
	name, digits, hasLevel := strings.Cut(strings.Replace(string(text), "deflate", "zlib", 1), ":")
	i := slices.IndexFunc(compressors[:], func(c compressor) bool { return c.name == name })
	level, err := strconv.Atoi(digits)
	if i <= 0 || hasLevel && (err != nil || level < 1 || level > 9) {
		return fmt.Errorf("the compression %q is not none, or zlib, zstd, lz4 or lzma with a level from 1 to 9", text)
	}
	if !hasLevel {
		level = compressors[i].usual
	}
	*s = Setting(100*i + level)
	return nil
}

// MarshalText returns the name of the setting.
func (s Setting) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s Setting) String() string {
	switch s {
	case 0:
		return DefaultSetting.String()
	case Uncompressed:
		return "none"
	}
	return fmt.Sprintf("%s:%d", compressors[s/100].name, s%100)
}

// maxBlock is the most that the three bytes of a block's header can count.
const maxBlock = 1<<24 - 1

// Compress appends a record to dst: as compressed blocks or, if those would be no smaller, as it is.
// It is safe for concurrent use.
func Compress(dst, record []byte, s Setting) ([]byte, error) {
	start := len(dst)
	if s == Uncompressed {
		return append(dst, record...), nil
	}
	c := compressors[s/100]
	for block := range slices.Chunk(record, maxBlock) {
		header := len(dst)
		var err error
		dst, err = c.compress(append(dst, c.header+"\x00\x00\x00\x00\x00\x00"...), block, int(s%100))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		stored := len(dst) - header - headerSize
		if stored > maxBlock || len(dst)-start >= len(record) {
			return append(dst[:start], record...), nil
		}
		putUint24(dst[header+3:], stored)
		putUint24(dst[header+6:], len(block))
	}
	return dst, nil
}

func putUint24(b []byte, n int) {
	binary.LittleEndian.PutUint16(b, uint16(n))
	b[2] = byte(n >> 16)
}

// deflaters and zstdEncoders hold idle encoders, by level.
var deflaters, zstdEncoders [10]sync.Pool

func compressZlib(dst, src []byte, level int) ([]byte, error) {
	out := bytes.NewBuffer(append(dst, "\x78\x01"...)) // deflate with a window of 32 KiB
	w, ok := deflaters[level].Get().(*flate.Writer)
	if !ok {
		w, _ = flate.NewWriter(nil, level) // the level is valid
	}
	defer deflaters[level].Put(w)
	w.Reset(out)
	_, _ = w.Write(src) // a buffer does not fail
	err := w.Close()
	return binary.BigEndian.AppendUint32(out.Bytes(), simd.Adler32(src)), err
}

func compressZstd(dst, src []byte, level int) ([]byte, error) {
	e, ok := zstdEncoders[level].Get().(*zstd.Encoder)
	if !ok {
		// The encoder's slowest speed takes 34 MiB on each thread, and so is not used.
		speed := min(zstd.EncoderLevelFromZstd(level), zstd.SpeedBetterCompression)
		var err error
		e, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(speed), zstd.WithEncoderConcurrency(1),
			zstd.WithAllLitEntropyCompression(true), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
		if err != nil {
			return nil, err
		}
	}
	defer zstdEncoders[level].Put(e)
	return e.EncodeAll(src, dst), nil
}

// compressLZ4 writes a checksum and a bare block. As in ROOT, levels from 4 on search harder.
func compressLZ4(dst, src []byte, level int) ([]byte, error) {
	const checksumSize, firstThorough = 8, 4
	start := len(dst) + checksumSize
	dst = slices.Grow(dst, checksumSize+lz4.CompressBlockBound(len(src)))
	block := dst[start:cap(dst)]
	var n int
	var err error
	if level < firstThorough {
		n, err = lz4.CompressBlock(src, block, nil)
	} else {
		n, err = lz4.CompressBlockHC(src, block, lz4.CompressionLevel(1<<(level-1)), nil, nil)
	}
	return binary.BigEndian.AppendUint64(dst, xxhash.Sum64(block[:n]))[:start+n], err
}

// compressXZ has one level. Its dictionary is no larger than the block, since each call allocates one.
func compressXZ(dst, src []byte, _ int) ([]byte, error) {
	const smallestDictionary, largestDictionary = 4 << 10, 1 << 20
	out := bytes.NewBuffer(dst)
	w, err := xz.WriterConfig{DictCap: min(max(len(src), smallestDictionary), largestDictionary), CheckSum: xz.CRC32}.NewWriter(out)
	if err != nil {
		return nil, err
	}
	if _, err := w.Write(src); err != nil {
		return nil, err
	}
	err = w.Close()
	return out.Bytes(), err
}
