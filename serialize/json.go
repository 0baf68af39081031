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
	return NewJSONAppender(column.Type)(dst, column, row)
}

// JSONAppender is [AppendJSON] for the columns of one type, and is much faster for many rows. It is safe for concurrent use.
type JSONAppender func(dst []byte, column *events.Column, row int) []byte

// NewJSONAppender returns the appender for a type.
func NewJSONAppender(t *schema.Type) JSONAppender {
	switch {
	case t.Kind.IsNumber():
		return jsonArray(jsonNumber(t.Kind), t.Dims)
	case t.Kind.IsBytes():
		return appendJSONBytes
	case t.Kind == schema.List:
		item := NewJSONAppender(t.Elem)
		return func(dst []byte, c *events.Column, row int) []byte {
			return item.appendRows(dst, c.Items(), int(c.Offset(row)), int(c.Ends[row]))
		}
	}
	return jsonRecord(t)
}

// appendRows appends some consecutive rows as an array.
func (a JSONAppender) appendRows(dst []byte, c *events.Column, start, end int) []byte {
	dst = append(dst, '[')
	for row := start; row < end; row++ {
		if row > start {
			dst = append(dst, ',')
		}
		dst = a(dst, c, row)
	}
	return append(dst, ']')
}

func jsonRecord(t *schema.Type) JSONAppender {
	keys := make([][]byte, len(t.Fields))
	members := make([]JSONAppender, len(t.Fields))
	for i, name := range schema.UniqueNames(t.Fields, func(f schema.Field) string { return f.Name }) {
		keys[i] = append(AppendJSONString(nil, name), ':')
		members[i] = NewJSONAppender(t.Fields[i].Type)
	}
	return func(dst []byte, c *events.Column, row int) []byte {
		dst = append(dst, '{')
		for i, member := range members {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = member(append(dst, keys[i]...), &c.Children[i], row)
		}
		return append(dst, '}')
	}
}

func appendJSONBytes(dst []byte, c *events.Column, row int) []byte {
	value := c.Bytes(row)
	if c.Type.Kind == schema.String && utf8.Valid(value) {
		return AppendJSONString(dst, string(value))
	}
	dst = base64.StdEncoding.AppendEncode(append(dst, `{"base64":"`...), value)
	return append(dst, `"}`...)
}

// jsonArray nests an appender of single numbers in arrays of fixed lengths.
func jsonArray(number JSONAppender, dims []int) JSONAppender {
	if len(dims) == 0 {
		return number
	}
	inner := jsonArray(number, dims[1:])
	return func(dst []byte, c *events.Column, row int) []byte {
		return inner.appendRows(dst, c, row*dims[0], (row+1)*dims[0])
	}
}

// jsonNumber returns the appender of one number, by its index among all the numbers of a column.
func jsonNumber(kind schema.Kind) JSONAppender {
	size := kind.Size()
	switch {
	case kind == schema.Bool:
		return func(dst []byte, c *events.Column, i int) []byte { return strconv.AppendBool(dst, c.Data[i] != 0) }
	case kind == schema.Float32:
		return func(dst []byte, c *events.Column, i int) []byte {
			return appendJSONFloat(dst, float64(math.Float32frombits(le.Uint32(c.Data[4*i:]))), 32)
		}
	case kind == schema.Float64:
		return func(dst []byte, c *events.Column, i int) []byte {
			return appendJSONFloat(dst, math.Float64frombits(le.Uint64(c.Data[8*i:])), 64)
		}
	case kind.IsSigned():
		return func(dst []byte, c *events.Column, i int) []byte {
			return strconv.AppendInt(dst, signExtend(load(c.Data[size*i:], size), size), 10)
		}
	}
	return func(dst []byte, c *events.Column, i int) []byte {
		return strconv.AppendUint(dst, load(c.Data[size*i:], size), 10)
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
