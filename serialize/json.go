package serialize

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// AppendJSON appends one row of a column to dst as JSON, in its natural form: a list of records is an array of objects.
//
// Integers are exact, and a float has the fewest digits that give it back. What JSON lacks is spelled out: "NaN",
// "Infinity" and "-Infinity" are strings, and opaque bytes or a string that is not UTF-8 are {"base64": "…"}.
// In a member's name, a byte that is not UTF-8 is \udc80 to \udcff, which Python calls a surrogate escape.
// Only printable characters appear unescaped.
func AppendJSON(dst []byte, column *events.Column, row int) []byte {
	keys := jsonKeys{}
	return keys.appendValue(dst, column, row)
}

// jsonKeys remembers the keys of each record, which are the same for all the items of a list.
type jsonKeys map[*schema.Type][]string

func (k jsonKeys) appendValue(dst []byte, c *events.Column, row int) []byte {
	switch t := c.Type; {
	case t.Kind.IsNumber():
		return appendJSONNumbers(dst, t.Kind, t.Dims, c.Data[row*t.Width():][:t.Width()])
	case t.Kind == schema.String && utf8.Valid(c.Bytes(row)):
		return AppendJSONString(dst, string(c.Bytes(row)))
	case t.Kind.IsBytes():
		dst = base64.StdEncoding.AppendEncode(append(dst, `{"base64":"`...), c.Bytes(row))
		return append(dst, `"}`...)
	case t.Kind == schema.List:
		first := int(c.Offset(row))
		return appendSequence(dst, "[]", int(c.Ends[row])-first, func(dst []byte, i int) []byte {
			return k.appendValue(dst, c.Items(), first+i)
		})
	}
	keys := k.of(c.Type)
	return appendSequence(dst, "{}", len(keys), func(dst []byte, i int) []byte {
		return k.appendValue(append(AppendJSONString(dst, keys[i]), ':'), &c.Children[i], row)
	})
}

func (k jsonKeys) of(record *schema.Type) []string {
	if _, ok := k[record]; !ok {
		k[record] = schema.UniqueNames(record.Fields, func(f schema.Field) string { return f.Name })
	}
	return k[record]
}

// appendSequence appends n items, with commas, between two brackets.
func appendSequence(dst []byte, brackets string, n int, appendItem func(dst []byte, i int) []byte) []byte {
	dst = append(dst, brackets[0])
	for i := range n {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(dst, i)
	}
	return append(dst, brackets[1])
}

func appendJSONNumbers(dst []byte, kind schema.Kind, dims []int, data []byte) []byte {
	if len(dims) > 0 {
		width := len(data) / dims[0]
		return appendSequence(dst, "[]", dims[0], func(dst []byte, i int) []byte {
			return appendJSONNumbers(dst, kind, dims[1:], data[i*width:][:width])
		})
	}
	switch bits := load(data, len(data)); {
	case kind == schema.Bool:
		return strconv.AppendBool(dst, bits != 0)
	case kind == schema.Float32:
		return appendJSONFloat(dst, float64(math.Float32frombits(uint32(bits))), 32)
	case kind == schema.Float64:
		return appendJSONFloat(dst, math.Float64frombits(bits), 64)
	case kind.IsSigned():
		return strconv.AppendInt(dst, signExtend(bits, len(data)), 10)
	default:
		return strconv.AppendUint(dst, bits, 10)
	}
}

func appendJSONFloat(dst []byte, v float64, bitSize int) []byte {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return append(dst, `"NaN"`...)
	case math.IsInf(v, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(v, -1):
		return append(dst, `"-Infinity"`...)
	case v == 0 && math.Signbit(v):
		return append(dst, "-0.0"...) // a parser that takes -0 for an integer loses the sign
	case v != 0 && (size < 1e-5 || size >= 1e15):
		return strconv.AppendFloat(dst, v, 'e', -1, bitSize)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, bitSize)
}

// AppendJSONString appends a JSON string. It escapes more than encoding/json does, which lets DEL and the C1 controls through to a terminal.
func AppendJSONString(dst []byte, s string) []byte {
	const special, letters = "\"\\\n\r\t", `"\nrt`
	dst = append(dst, '"')
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch i := strings.IndexByte(special, s[0]); {
		case i >= 0:
			dst = append(dst, '\\', letters[i])
		case r == utf8.RuneError && size == 1:
			dst = fmt.Appendf(dst, `\udc%02x`, s[0])
		case unicode.IsPrint(r):
			dst = append(dst, s[:size]...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				dst = fmt.Appendf(dst, `\u%04x`, unit)
			}
		}
		s = s[size:]
	}
	return append(dst, '"')
}
