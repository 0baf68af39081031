package histogram

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// sampleSize puts 16 values beyond each of the quantiles that bound the bulk.
const (
	sampleSize = 1 << 14
	tailShare  = 0.001
)

// Survey learns where finite values lie. Its zero value is ready, and the same values always give the same edges.
type Survey struct {
	seen        uint64
	least, most float64
	fractions   bool
	// sample is a uniform random sample of the values that were seen.
	sample []float64
	random rand.PCG
}

// Add looks at some values.
func (s *Survey) Add(values []float64) {
	for _, v := range values {
		if notFinite(v) {
			continue
		}
		s.seen++
		if s.seen == 1 {
			s.least = v
			s.most = v
		}
		s.least = min(s.least, v)
		s.most = max(s.most, v)
		s.fractions = s.fractions || v != math.Trunc(v)
		if len(s.sample) < sampleSize {
			s.sample = append(s.sample, v)
		} else if i := s.random.Uint64() % s.seen; i < sampleSize {
			s.sample[i] = v
		}
	}
}

// Range is the values from Low to High.
type Range struct{ Low, High float64 }

// bulk returns the range of the values, without a thin tail that is longer than the rest is wide.
func (s *Survey) bulk() Range {
	r := Range{s.least, s.most}
	if s.seen == 0 {
		return r
	}
	slices.Sort(s.sample)
	tail := int(math.Round(tailShare * float64(len(s.sample))))
	low := s.sample[tail]
	high := s.sample[len(s.sample)-1-tail]
	reach := (high - low) / 2
	if !s.fractions {
		const fewIntegers = 10
		reach = max(reach, fewIntegers)
	}
	if reach > 0 && r.Low < low-reach {
		r.Low = low
	}
	if reach > 0 && r.High > high+reach {
		r.High = high
	}
	return r
}

// Binning is what the user asks for. Either part may be left to a survey.
type Binning struct {
	Bins  int
	Range *Range
}

// NeedsSurvey reports whether the edges depend on the values.
func (b Binning) NeedsSurvey() bool { return b.Bins == 0 || b.Range == nil }

// Edges returns the edges of equal bins. If the user has not chosen, there are about usual bins, with round edges.
// If all values are integers, each bin covers the same number of integers.
func (b Binning) Edges(s *Survey, usual int) ([]float64, error) {
	r := *cmp.Or(b.Range, new(s.bulk()))
	bins := cmp.Or(b.Bins, usual)
	const exactHalves = 1 << 52
	first := math.Ceil(r.Low)
	last := math.Floor(r.High)
	switch {
	case b.NeedsSurvey() && !s.fractions && first <= last && max(-first, last) < exactHalves/2:
		width := math.Ceil((last - first + 1) / float64(bins))
		bins = int(math.Ceil((last - first + 1) / width))
		r = Range{first - 0.5, first - 0.5 + width*float64(bins)}
	case b.Range != nil:
	case r.High-r.Low <= 1e-12*math.Abs(r.Low):
		margin := cmp.Or(math.Abs(r.Low)/100, 1)
		r = Range{r.Low - margin, r.High + margin}
	case b.Bins == 0:
		if edges := RoundEdges(r, bins); rising(edges) {
			return edges, nil
		}
	}
	edges := make([]float64, bins+1)
	for i := range bins {
		edges[i] = r.Low + (r.High-r.Low)*float64(i)/float64(bins)
	}
	edges[bins] = r.High
	if !rising(edges) {
		return nil, fmt.Errorf("%d bins do not fit from %g to %g; choose another Options.Range", bins, r.Low, r.High)
	}
	return edges, nil
}

// RoundEdges covers a range with the multiples of 1, 2 or 5 times a power of ten, in at most about so many steps.
func RoundEdges(r Range, most int) (edges []float64) {
	least := (r.High - r.Low) / float64(most)
	if notFinite(least) || least < 1e-300 {
		return nil
	}
	exponent := int(math.Floor(math.Log10(least))) - 1
	steps := []float64{10, 20, 50, 100, 200}
	step := steps[slices.IndexFunc(steps, func(s float64) bool { return s*math.Pow10(exponent) >= least })]
	// Dividing by a power of ten gives the float that is nearest to a decimal, and multiplying by its inverse does not.
	edge := func(i float64) float64 {
		return i * step * math.Pow10(max(exponent, 0)) / math.Pow10(max(-exponent, 0))
	}
	i := math.Floor(r.Low / edge(1))
	if edge(i) > r.Low {
		i--
	}
	edges = []float64{edge(i) + 0} // adding 0 turns -0 into 0
	for edge(i) < r.High {
		i++
		edges = append(edges, edge(i))
	}
	return edges
}
