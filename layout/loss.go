package layout

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"example.org/root2h5/schema"
	"example.org/root2h5/zfp"
)

// Loss is a way to give up precision for size. As text it is one of
//
//	bits:N              round floats to N bits of mantissa, from 1 to 52
//	zfp:accuracy=E      ZFP with an absolute error of at most E
//	zfp:precision=N     ZFP with N bit planes, from 1 to 64
//	zfp:rate=R          ZFP with R bits for each value, above 0 and at most 64
//	zfp:reversible      ZFP with no loss
type Loss struct {
	// Mode is the text before the number, and Value the number.
	Mode  string
	Value float64
}

const (
	bitsMode       = "bits:"
	accuracyMode   = "zfp:accuracy="
	precisionMode  = "zfp:precision="
	rateMode       = "zfp:rate="
	reversibleMode = "zfp:reversible"
)

// ParseLoss is the inverse of [Loss.String].
func ParseLoss(text string) (Loss, error) {
	if text == reversibleMode {
		return Loss{Mode: text}, nil
	}
	split := strings.LastIndexAny(text, ":=") + 1
	value, err := strconv.ParseFloat(text[split:], 64)
	if l := (Loss{text[:split], value}); err == nil && l.isValid() {
		return l, nil
	}
	return Loss{}, errLoss(text)
}

func errLoss(text string) error {
	return fmt.Errorf("%q is not bits:N (1 to 52), zfp:accuracy=E (above 0), zfp:precision=N (1 to 64), "+
		"zfp:rate=R (above 0, up to 64) or zfp:reversible", text)
}

func (l Loss) isValid() bool {
	v := l.Value
	whole := l.Value == math.Trunc(l.Value)
	switch l.Mode {
	case bitsMode:
		return whole && 1 <= v && v <= 52
	case accuracyMode:
		return 0 < v && v <= math.MaxFloat64
	case precisionMode:
		return whole && 1 <= v && v <= 64
	case rateMode:
		return 0 < v && v <= 64
	}
	return l == Loss{Mode: reversibleMode}
}

func (l Loss) String() string {
	if l.IsReversible() {
		return l.Mode
	}
	return l.Mode + strconv.FormatFloat(l.Value, 'g', -1, 64)
}

// MarshalText is String.
func (l Loss) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText is [ParseLoss].
func (l *Loss) UnmarshalText(text []byte) (err error) {
	*l, err = ParseLoss(string(text))
	return err
}

// IsZFP reports whether the loss is a filter, which readers need a plugin for, rather than rounding.
func (l Loss) IsZFP() bool { return l.Mode != bitsMode }

// IsReversible reports whether nothing is lost after all.
func (l Loss) IsReversible() bool { return l.Mode == reversibleMode }

func (l Loss) zfpMode() zfp.Mode {
	switch l.Mode {
	case accuracyMode:
		return zfp.Accuracy(l.Value)
	case precisionMode:
		return zfp.Precision(int(l.Value))
	case rateMode:
		return zfp.Rate(l.Value)
	}
	return zfp.Reversible()
}

// Kinds returns the kinds of numbers that the loss applies to in a product, which are none if it has no such numbers.
// They are its floats. Only if it has no members does ZFP take int32 and int64, so indices and pointers stay exact.
func (l Loss) Kinds(product *schema.Type) (kinds []schema.Kind) {
	takesIntegers := l.IsZFP()
	for _, t := range product.All() {
		takesIntegers = takesIntegers && t.Kind != schema.Record
		if t.Kind.IsFloat() || takesIntegers && (t.Kind == schema.Int32 || t.Kind == schema.Int64) {
			kinds = append(kinds, t.Kind)
		}
	}
	return kinds
}
