package wire

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
)

func TestRanges(t *testing.T) {
	for title, want := range map[string][3]float64{
		"":                      {0, 0, 32},
		"[n]":                   {0, 0, 32},
		"[0,1":                  {0, 0, 32},
		"[ -1.5f, 1e2 ] energy": {-1.5, 100, 32},
		"[n][0,0,10]":           {0, 0, 10},
		"[-pi/2,TwoPi,12]":      {-math.Pi / 2, 2 * math.Pi, 12},
		"[-2*pi,pi/4,33]":       {-2 * math.Pi, math.Pi / 4, 32},
		"[0,1,1]":               {0, 1, 32},
		"[cm] [s] [0,8,8]":      {0, 0, 32},
	} {
		low, high, bits := parseRange(title)
		assert.Equal(t, want, [3]float64{low, high, float64(bits)}, title)
	}
}

func TestPackedFloats(t *testing.T) {
	for _, test := range []struct {
		typeName, title, data string
		want                  float64
	}{
		{"Double32_t", "", "\x40\x20\x00\x00", 2.5},
		{"Double32_t", "[0,0,15]", "\x40\x20\x00\x00", 2.5},
		{"Double32_t", "[-8,8,8]", "\x00\x00\x00\xa8", 2.5},
		{"Double32_t", "[0,1]", "\xff\xff\xff\xff", 1},
		{"Double32_t", "[0,0,4]", "\x80\x00\x24", -2.5},
		{"Float16_t", "", "\x80\x04\x00", 2.5},
		{"Float16_t", "[0,0,20]", "\x80\x24\x00", -2.5},
	} {
		plan, c := Number(test.typeName, test.title), NewCursor([]byte(test.data))
		col := events.NewColumn(plan.Type)
		plan.Decode(c, &col, 1)
		require.NoError(t, c.Err(), test)
		assert.Len(t, test.data, plan.Width, test)
		assert.Equal(t, test.want, col.Float(0), test)
	}
}
