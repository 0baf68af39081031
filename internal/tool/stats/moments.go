package stats

import (
	"math"

	"example.org/root2h5/events"
)

// Column is the statistics of one product or member. A boolean counts as 0 or 1.
type Column struct {
	Name string `json:"name"`
	// Count is that of the finite values, of which the next four are. Those are nil if there are none.
	Count int64    `json:"count"`
	Mean  *float64 `json:"mean"`
	// Std divides by Count, as numpy does.
	Std *float64 `json:"std"`
	Min *float64 `json:"min"`
	Max *float64 `json:"max"`
	// NaN and Infinite count the other values.
	NaN      int64 `json:"nan"`
	Infinite int64 `json:"infinite"`
}

// moments keeps a mean and the squared distances from it, which stay accurate where a sum of squares would not.
type moments struct {
	count, nan, infinite int64
	mean, squares        float64
	low, high            float64
}

// addColumn adds the numbers of a column. A mask has a byte for each run of them, which is 0 for padding.
func (m *moments) addColumn(c *events.Column, mask []byte) {
	var buffer [1024]float64
	finite := buffer[:0]
	n := len(c.Data) / c.Type.Kind.Size()
	run := max(1, n/max(1, len(mask)))
	for i := range n {
		if mask != nil && mask[i/run] == 0 {
			continue
		}
		switch x := c.Float(i); {
		case math.IsNaN(x):
			m.nan++
		case math.IsInf(x, 0):
			m.infinite++
		default:
			finite = append(finite, x)
		}
		if len(finite) == len(buffer) {
			m.add(finite)
			finite = finite[:0]
		}
	}
	m.add(finite)
}

func (m *moments) add(values []float64) {
	if len(values) == 0 {
		return
	}
	if m.count == 0 {
		m.low = values[0]
		m.high = values[0]
	}
	var sum, squares float64
	for _, x := range values {
		sum += x
		if x < m.low {
			m.low = x
		} else if x > m.high {
			m.high = x
		}
	}
	n := float64(len(values))
	mean := sum / n
	for _, x := range values {
		squares += (x - mean) * (x - mean)
	}
	before := float64(m.count)
	shift := mean - m.mean
	m.count += int64(len(values))
	m.mean += shift * n / (before + n)
	m.squares += squares + shift*shift*before*n/(before+n)
}

func (m *moments) describe(name string) Column {
	c := Column{Name: name, Count: m.count, NaN: m.nan, Infinite: m.infinite}
	if m.count > 0 {
		c.Mean = ifFinite(m.mean)
		c.Std = ifFinite(math.Sqrt(m.squares / float64(m.count)))
		c.Min = &m.low
		c.Max = &m.high
	}
	return c
}

// ifFinite returns nil for a sum that has overflowed, which JSON could not hold.
func ifFinite(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}
