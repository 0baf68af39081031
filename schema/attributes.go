package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Attributes are named facts about a file, a tree or a product, such as units or a cross section.
// A value is a string or a finite number of any Go type. It is read back as a string, an int64 or a float64.
// Names and strings are UTF-8 without NUL.
type Attributes map[string]any

const maxAttributeName = 255

// With returns a new map that has the attributes of a and then those of later, which win. It is nil if both are empty.
func (a Attributes) With(later Attributes) Attributes {
	if len(a)+len(later) == 0 {
		return nil
	}
	joined := Attributes{}
	maps.Copy(joined, a)
	maps.Copy(joined, later)
	return joined
}

// Normalized returns a copy whose values are strings, int64 and float64, or an error for one that cannot be stored.
func (a Attributes) Normalized() (Attributes, error) {
	normal := a.With(nil)
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if name == "" || len(name) > maxAttributeName || !isPlainText(name) {
			return nil, fmt.Errorf("attribute %.80q: a name is 1 to %d bytes of UTF-8 without NUL", name, maxAttributeName)
		}
		value, ok := normalize(reflect.ValueOf(a[name]))
		if !ok {
			return nil, fmt.Errorf("attribute %q: %.80q (%T) is not UTF-8 text without NUL, an int64 or a finite float",
				name, fmt.Sprint(a[name]), a[name])
		}
		normal[name] = value
	}
	return normal, nil
}

func normalize(v reflect.Value) (value any, ok bool) {
	switch {
	case v.CanInt():
		return v.Int(), true
	case v.CanUint():
		return int64(v.Uint()), v.Uint() <= math.MaxInt64
	case v.CanFloat():
		return v.Float(), !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
	case v.Kind() == reflect.String:
		return v.String(), isPlainText(v.String())
	}
	return nil, false
}

func isPlainText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }

// floatMarks are the characters that tell a float from an integer in JSON.
const floatMarks = ".eE"

// MarshalJSON writes every float with a point or an exponent, so that 2.0 does not come back as an integer.
func (a Attributes) MarshalJSON() ([]byte, error) {
	normal, err := a.Normalized()
	if err != nil {
		return nil, err
	}
	for name, value := range normal {
		if x, ok := value.(float64); ok {
			text := strconv.FormatFloat(x, 'g', -1, 64)
			if !strings.ContainsAny(text, floatMarks) {
				text += ".0"
			}
			normal[name] = json.Number(text)
		}
	}
	return json.Marshal(map[string]any(normal))
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (a *Attributes) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var decoded map[string]any
	err := decoder.Decode(&decoded)
	if err != nil {
		return err
	}
	for name, value := range decoded {
		number, ok := value.(json.Number)
		switch {
		case !ok:
		case strings.ContainsAny(number.String(), floatMarks):
			decoded[name], err = number.Float64()
		default:
			decoded[name], err = number.Int64()
		}
		if err != nil {
			return fmt.Errorf("attribute %.80q: %w", name, err)
		}
	}
	*a, err = Attributes(decoded).Normalized()
	return err
}
