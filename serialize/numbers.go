package serialize

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Numbers are most of the data, so they are coded in runs, without the library's call through an interface for each.

var (
	le = binary.LittleEndian
	be = binary.BigEndian
)

// load returns the little-endian number of the given size at the start of data, zero-extended.
func load(data []byte, size int) uint64 {
	switch size {
	case 1:
		return uint64(data[0])
	case 2:
		return uint64(le.Uint16(data))
	case 4:
		return uint64(le.Uint32(data))
	}
	return le.Uint64(data)
}

// store is the inverse of load.
func store(data []byte, size int, bits uint64) {
	switch size {
	case 1:
		data[0] = byte(bits)
	case 2:
		le.PutUint16(data, uint16(bits))
	case 4:
		le.PutUint32(data, uint32(bits))
	default:
		le.PutUint64(data, bits)
	}
}

// signExtend returns the low size bytes of bits as a signed number.
func signExtend(bits uint64, size int) int64 {
	shift := uint(64 - 8*size)
	return int64(bits<<shift) >> shift
}

// appendNumbers encodes each number in data. Integers take their shortest form.
func appendNumbers(dst []byte, kind schema.Kind, data []byte) []byte {
	switch kind {
	case schema.Bool:
		for _, b := range data {
			dst = append(dst, msgpcode.False+min(b, 1))
		}
	case schema.Float32:
		dst = slices.Grow(dst, len(data)/4*5)
		for ; len(data) >= 4; data = data[4:] {
			dst = be.AppendUint32(append(dst, msgpcode.Float), le.Uint32(data))
		}
	case schema.Float64:
		dst = slices.Grow(dst, len(data)/8*9)
		for ; len(data) >= 8; data = data[8:] {
			dst = be.AppendUint64(append(dst, msgpcode.Double), le.Uint64(data))
		}
	default:
		size := kind.Size()
		signed := kind.IsSigned()
		for ; len(data) > 0; data = data[size:] {
			bits := load(data, size)
			switch {
			case bits <= uint64(msgpcode.PosFixedNumHigh):
				dst = append(dst, byte(bits))
			case signed && signExtend(bits, size) < 0:
				dst = appendNegative(dst, signExtend(bits, size))
			default:
				dst = appendUnsigned(dst, bits)
			}
		}
	}
	return dst
}

// appendNumberRows encodes each number in data as a row of its own.
func appendNumberRows(dst *events.Column, kind schema.Kind, data []byte) {
	size := kind.Size()
	end := len(dst.Data)
	first := len(dst.Ends)
	out := appendNumbers(dst.Data, kind, data)
	dst.Data = out
	dst.Ends = slices.Grow(dst.Ends, len(data)/size)[:first+len(data)/size]
	ends := dst.Ends[first:]
	if len(out)-end == len(ends) {
		// Each took one byte, as bools and small integers do.
		for i := range ends {
			ends[i] = int64(end + i + 1)
		}
		return
	}
	for i := range ends {
		end += 1 + int(numberSizes[out[end]])
		ends[i] = int64(end)
	}
}

// numberSizes has the bytes that follow the first byte of an encoded number.
var numberSizes = [256]uint8{
	0xca: 4, 0xcb: 8, // floats
	0xcc: 1, 0xcd: 2, 0xce: 4, 0xcf: 8, // unsigned integers
	0xd0: 1, 0xd1: 2, 0xd2: 4, 0xd3: 8, // signed integers
}

func appendUnsigned(dst []byte, v uint64) []byte {
	switch {
	case v <= uint64(msgpcode.PosFixedNumHigh):
		return append(dst, byte(v))
	case v <= math.MaxUint8:
		return append(dst, msgpcode.Uint8, byte(v))
	case v <= math.MaxUint16:
		return be.AppendUint16(append(dst, msgpcode.Uint16), uint16(v))
	case v <= math.MaxUint32:
		return be.AppendUint32(append(dst, msgpcode.Uint32), uint32(v))
	}
	return be.AppendUint64(append(dst, msgpcode.Uint64), v)
}

func appendNegative(dst []byte, v int64) []byte {
	switch {
	case v >= int64(int8(msgpcode.NegFixedNumLow)):
		return append(dst, byte(v))
	case v >= math.MinInt8:
		return append(dst, msgpcode.Int8, byte(v))
	case v >= math.MinInt16:
		return be.AppendUint16(append(dst, msgpcode.Int16), uint16(v))
	case v >= math.MinInt32:
		return be.AppendUint32(append(dst, msgpcode.Int32), uint32(v))
	}
	return be.AppendUint64(append(dst, msgpcode.Int64), uint64(v))
}

// parseNumbers fills dst with numbers from the start of src, and returns how many bytes of src it used.
func parseNumbers(dst []byte, kind schema.Kind, src []byte) (used int, err error) {
	parse := parseInteger
	if kind == schema.Bool {
		parse = parseBool
	} else if kind.IsFloat() {
		parse = parseFloat
	}
	for size := kind.Size(); len(dst) > 0; dst = dst[size:] {
		if used == len(src) {
			return used, io.ErrUnexpectedEOF
		}
		bits, n, err := parse(src[used:], kind)
		if err != nil {
			return used, err
		}
		store(dst, size, bits)
		used += n
	}
	return used, nil
}

func parseBool(src []byte, kind schema.Kind) (bits uint64, used int, err error) {
	if src[0] != msgpcode.False && src[0] != msgpcode.True {
		return 0, 0, wrongCode(src[0], kind)
	}
	return uint64(src[0] - msgpcode.False), 1, nil
}

// parseFloat takes a float 64 for a float32 if no bit is lost, since that is all that many libraries write.
func parseFloat(src []byte, kind schema.Kind) (bits uint64, used int, err error) {
	if src[0] == msgpcode.Float && kind == schema.Float32 {
		return payload(src, 4)
	}
	if src[0] != msgpcode.Double {
		return 0, 0, wrongCode(src[0], kind)
	}
	bits, used, err = payload(src, 8)
	if err != nil || kind == schema.Float64 {
		return bits, used, err
	}
	wide := math.Float64frombits(bits)
	if math.Float64bits(float64(float32(wide))) != bits {
		return 0, 0, fmt.Errorf("%v does not fit %v", wide, kind)
	}
	return uint64(math.Float32bits(float32(wide))), used, nil
}

// parseInteger takes any form of integer whose value the kind can hold.
func parseInteger(src []byte, kind schema.Kind) (bits uint64, used int, err error) {
	negative := false
	switch code := src[0]; {
	case msgpcode.IsFixedNum(code):
		bits = uint64(int8(code))
		used = 1
		negative = int8(code) < 0
	case msgpcode.Uint8 <= code && code <= msgpcode.Uint64:
		bits, used, err = payload(src, 1<<(code-msgpcode.Uint8))
	case msgpcode.Int8 <= code && code <= msgpcode.Int64:
		size := 1 << (code - msgpcode.Int8)
		bits, used, err = payload(src, size)
		bits = uint64(signExtend(bits, size))
		negative = int64(bits) < 0
	default:
		err = wrongCode(code, kind)
	}
	if err != nil {
		return 0, 0, err
	}
	largest := uint64(math.MaxUint64) >> (64 - 8*kind.Size())
	if kind.IsSigned() {
		largest >>= 1
	}
	if negative && (!kind.IsSigned() || ^bits > largest) {
		return 0, 0, fmt.Errorf("%d does not fit %v", int64(bits), kind)
	}
	if !negative && bits > largest {
		return 0, 0, fmt.Errorf("%d does not fit %v", bits, kind)
	}
	return bits, used, nil
}

// payload returns the big-endian number of the given size that follows a code.
func payload(src []byte, size int) (number uint64, used int, err error) {
	if len(src) <= size {
		return 0, 0, io.ErrUnexpectedEOF
	}
	return bits.ReverseBytes64(load(src[1:], size)) >> (64 - 8*size), 1 + size, nil
}

func wrongCode(code byte, kind schema.Kind) error {
	return fmt.Errorf("code %#02x in place of %v", code, kind)
}
