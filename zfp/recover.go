package zfp

import "math"

// Mode returns a mode that gives the same streams as the codec. For expert parameters there is none, and it returns the zero Mode.
func (c *Codec) Mode() Mode {
	l := c.limits
	blockLen := c.grid.blockLen()
	for _, m := range []Mode{
		Reversible(), Precision(l.maxPlanes), Accuracy(math.Ldexp(1, l.minExponent)), Rate(float64(l.maxBits) / float64(blockLen)),
	} {
		if resolved, err := m.limits(c.typ, blockLen); err == nil && resolved == l {
			return m
		}
	}
	return Mode{}
}
