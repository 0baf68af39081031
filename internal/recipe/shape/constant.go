package shape

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// WithConstant adds a product that has one value in every entry. The setting is name=value, and the name must be new.
//
// The value is an int64 (a uint64 if it needs that), a float64, true or false if it reads as one. Anything else,
// and anything in quotes, is a string.
func WithConstant(source events.Source, setting string) (events.Source, error) {
	name, text, ok := strings.Cut(setting, "=")
	name = strings.TrimSpace(name)
	if !ok || name == "" {
		return nil, fmt.Errorf("%q is not of the form name=value", setting)
	}
	kind, value, err := parseConstant(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	p := schema.Product{Name: name, Type: schema.Of(kind)}
	if kind != schema.String {
		return withGenerated(source, p, len(value), func(c *events.Column, entries events.Range) {
			tile(c.Grow(int(entries.Len())*len(value)), value)
		})
	}
	return withGenerated(source, p, len(value)+8, func(c *events.Column, entries events.Range) {
		for range entries.Len() {
			c.AppendBytes(value)
		}
	})
}

func isQuoted(text string) bool {
	n := len(text)
	return n >= 2 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'')
}

func parseConstant(text string) (schema.Kind, []byte, error) {
	if isQuoted(text) {
		return schema.String, []byte(text[1 : len(text)-1]), nil
	}
	tooLarge := false
	for _, kind := range []schema.Kind{schema.Int64, schema.Uint64, schema.Float64, schema.Bool} {
		if tooLarge && kind == schema.Float64 {
			break // an integer is never rounded
		}
		value, err := ParseNumber(text, kind)
		if err == nil {
			return kind, value, nil
		}
		tooLarge = tooLarge || errors.Is(err, strconv.ErrRange) && (kind.IsFloat() || strings.Trim(text, "+-0123456789") == "")
	}
	if tooLarge {
		return 0, nil, fmt.Errorf("%s does not fit in 64 bits; put it in quotes to store it as a string", text)
	}
	return schema.String, []byte(text), nil
}

// ParseNumber returns the bytes of a decimal number as a column holds them, if it fits its kind.
func ParseNumber(text string, kind schema.Kind) ([]byte, error) {
	var bits uint64
	var err error
	switch size := 8 * kind.Size(); {
	case kind == schema.Bool:
		if text == "1" || strings.EqualFold(text, "true") {
			bits = 1
		} else if text != "0" && !strings.EqualFold(text, "false") {
			err = strconv.ErrSyntax
		}
	case kind.IsFloat():
		bits, err = parseFloat(text, size)
	case kind.IsSigned():
		var i int64
		i, err = strconv.ParseInt(text, 10, size)
		bits = uint64(i)
	default:
		bits, err = strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, size)
	}
	return binary.LittleEndian.AppendUint64(nil, bits)[:kind.Size()], err
}

func parseFloat(text string, size int) (bits uint64, err error) {
	if strings.Contains(text, "_") {
		return 0, strconv.ErrSyntax // Go would read 2018_1 as 20181
	}
	f, err := strconv.ParseFloat(text, size)
	if math.IsNaN(f) {
		f = math.Float64frombits(0x7ff8 << 48) // numpy's, which has no payload
	}
	if size == 32 {
		return uint64(math.Float32bits(float32(f))), err
	}
	return math.Float64bits(f), err
}

// tile fills dst with copies of a value.
func tile(dst, value []byte) {
	for n := copy(dst, value); n < len(dst); {
		n += copy(dst[n:], dst[:n])
	}
}
