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
// As text it is zlib:1, lzma:1, lz4, zstd:1 or none. The zero value is [DefaultSetting].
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
	compress func(dst []byte, src source, level int) ([]byte, error)
}

// source is what one block is to hold. Any table of offsets is at its end, and starts at table.
type source struct {
	bytes []byte
	table int
}

// compressors has the algorithms by ROOT's numbers.
var compressors = [...]compressor{
	1: {"zlib", "ZL\x08", 1, compressZlib},
	2: {"lzma", "XZ\x00", 1, compressXZ},
	4: {"lz4", "L4\x01", 1, compressLZ4},
	5: {"zstd", "ZS\x01", 1, compressZstd},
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
// The last tableLen bytes of the record are a table of offsets. Compress is safe for concurrent use.
func Compress(dst, record []byte, tableLen int, s Setting) ([]byte, error) {
	start := len(dst)
	if s == Uncompressed {
		return append(dst, record...), nil
	}
	c := compressors[s/100]
	table := len(record) - tableLen
	for block := range slices.Chunk(record, maxBlock) {
		header := len(dst)
		src := source{block, max(0, min(table, len(block)))}
		table -= len(block)
		var err error
		dst, err = c.compress(append(dst, c.header+"\x00\x00\x00\x00\x00\x00"...), src, int(s%100))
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
var deflaters, zstdEncoders [12]sync.Pool

// compressZlib codes the data and the table apart, which makes a basket of short arrays a tenth smaller.
func compressZlib(dst []byte, src source, level int) ([]byte, error) {
	out := bytes.NewBuffer(append(dst, "\x78\x01"...)) // deflate with a window of 32 KiB
	data := src.bytes[:src.table]
	if level == flate.BestSpeed && isNoise(out, data) {
		deflate(out, data, flate.HuffmanOnly)
	} else {
		deflate(out, data, level)
	}
	deflate(out, src.bytes[src.table:], level)
	out.WriteString("\x03\x00") // an empty final block
	return binary.BigEndian.AppendUint32(out.Bytes(), simd.Adler32(src.bytes)), nil
}

// isNoise reports whether a sample of some data gains nothing from matches, as is so for floats with all their bits.
// Such data is both smaller and coded faster without a search. The buffer is used for the trial, and left as it was.
func isNoise(out *bytes.Buffer, data []byte) bool {
	const sampleSize = 4 << 10
	if len(data) < 8*sampleSize {
		return false
	}
	start := out.Len()
	size := func(level int) int {
		defer out.Truncate(start)
		deflate(out, data[len(data)/2:][:sampleSize], level)
		return out.Len() - start
	}
	return size(flate.HuffmanOnly)+sampleSize/64 < size(flate.BestSpeed)
}

// deflate appends blocks that end on a byte boundary and refer to nothing before them, so that others can follow.
func deflate(out *bytes.Buffer, data []byte, level int) {
	if len(data) == 0 {
		return
	}
	idle := &deflaters[level-flate.HuffmanOnly]
	w, ok := idle.Get().(*flate.Writer)
	if !ok {
		w, _ = flate.NewWriter(nil, level) // the level is valid
	}
	defer idle.Put(w)
	w.Reset(out)
	// A buffer does not fail.
	_, _ = w.Write(data)
	_ = w.Flush()
}

func compressZstd(dst []byte, src source, level int) ([]byte, error) {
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
	return e.EncodeAll(src.bytes, dst), nil
}

// compressLZ4 writes a checksum and a bare block. As in ROOT, levels from 4 on search harder.
func compressLZ4(dst []byte, src source, level int) ([]byte, error) {
	const checksumSize, firstThorough = 8, 4
	start := len(dst) + checksumSize
	dst = slices.Grow(dst, checksumSize+lz4.CompressBlockBound(len(src.bytes)))
	block := dst[start:cap(dst)]
	var n int
	var err error
	if level < firstThorough {
		n, err = lz4.CompressBlock(src.bytes, block, nil)
	} else {
		n, err = lz4.CompressBlockHC(src.bytes, block, lz4.CompressionLevel(1<<(level-1)), nil, nil)
	}
	return binary.BigEndian.AppendUint64(dst, xxhash.Sum64(block[:n]))[:start+n], err
}

// compressXZ has one level. Its dictionary is no larger than the block, since each call allocates one.
func compressXZ(dst []byte, src source, _ int) ([]byte, error) {
	const smallestDictionary, largestDictionary = 4 << 10, 1 << 20
	out := bytes.NewBuffer(dst)
	w, err := xz.WriterConfig{DictCap: min(max(len(src.bytes), smallestDictionary), largestDictionary), CheckSum: xz.CRC32}.NewWriter(out)
	if err != nil {
		return nil, err
	}
	if _, err := w.Write(src.bytes); err != nil {
		return nil, err
	}
	err = w.Close()
	return out.Bytes(), err
}
