package expr

import (
	"math"
	"slices"
	"strings"
)

// coordinates is one way in which records hold a momentum.
type coordinates struct {
	// within leads to the record that has the three members.
	within    []string
	names     [3]string
	cartesian bool
}

// knownCoordinates are tried in order. Names are compared without case, and without an underscore at the end.
var knownCoordinates = []coordinates{
	{names: [3]string{"pt", "eta", "phi"}},
	{names: [3]string{"px", "py", "pz"}, cartesian: true},
	{within: []string{"momentum"}, names: [3]string{"x", "y", "z"}, cartesian: true},
	{within: []string{"momentum", "fCoordinates"}, names: [3]string{"fX", "fY", "fZ"}, cartesian: true},
	{within: []string{"m_state", "p4Polar", "fCoordinates"}, names: [3]string{"fPt", "fEta", "fPhi"}},
	{within: []string{"fCoordinates"}, names: [3]string{"fPt", "fEta", "fPhi"}},
	{within: []string{"fCoordinates"}, names: [3]string{"fX", "fY", "fZ"}, cartesian: true},
	{within: []string{"fP"}, names: [3]string{"fX", "fY", "fZ"}, cartesian: true},
}

// vector is the members of a record that make a four-vector.
type vector struct {
	// space is pt, eta and phi, or else x, y and z.
	space     [3]*node
	cartesian bool
	// fourth is the mass or the energy. A record that has neither is massless.
	fourth   *node
	isEnergy bool
}

// find returns the first member that has one of some names, or nil.
func find(record *node, at int, names ...string) *node {
	for _, name := range names {
		i := slices.Index(record.members, name)
		if i < 0 {
			i = slices.IndexFunc(record.members, func(m string) bool { return strings.EqualFold(strings.TrimSuffix(m, "_"), name) })
		}
		if i >= 0 {
			member, _ := record.member(&term{text: record.members[i], at: at}) // one that is opaque counts as absent
			return member
		}
	}
	return nil
}

func (c *checker) vector(t *term, record *node) (vector, error) {
	number := func(in *node, names ...string) *node {
		if n := find(in, t.at, names...); n != nil && n.kind <= double && n.depth == record.depth {
			return n
		}
		return nil
	}
	for _, way := range knownCoordinates {
		inner := record
		for i := 0; inner != nil && i < len(way.within); i++ {
			inner = find(inner, t.at, way.within[i])
		}
		if inner == nil {
			continue
		}
		v := vector{cartesian: way.cartesian}
		for i, name := range way.names {
			v.space[i] = number(inner, name)
		}
		if slices.Contains(v.space[:], nil) {
			continue
		}
		for _, holder := range []*node{inner, record} {
			if v.fourth == nil {
				v.fourth = number(holder, "mass", "m", "fM")
			}
			if v.fourth == nil {
				v.fourth = number(holder, "energy", "e", "fE", "fT")
				v.isEnergy = v.fourth != nil
			}
		}
		return v, nil
	}
	return vector{}, c.errorAt(t.at, "%s takes records with pt, eta and phi, or with px, py and pz; this is %v without them", t.text, record.typ)
}

// across returns the node that applies f to the items of several numbers. It computes in float64, and gives a float32
// if the numbers are float32.
func across(t *term, operands []*node, f func(x []float64) float64) *node {
	result := operands[0].typ
	floats := make([]*node, len(operands))
	for i, operand := range operands {
		result = combined(result, operand.typ, precision(result, operand.typ))
		floats[i] = asFloat(operand, double)
	}
	return &node{typ: result, operands: operands, evaluate: func(r *run) value {
		values := make([]value, len(floats))
		for i, n := range floats {
			values[i] = r.evaluate(n)
		}
		values = r.broadcastAll(t.at, values...)
		x := make([]float64, len(values))
		for i := range values[0].items {
			for j := range x {
				x[j] = values[j].items[i].float()
			}
			values[0].items[i] = result.kind.round(f(x))
		}
		for _, v := range values[1:] {
			itemPool.Put(v.items)
		}
		return values[0]
	}}
}

// fourMomentum is px, py, pz and the energy.
type fourMomentum struct{ x, y, z, e float64 }

func (p fourMomentum) pt() float64  { return math.Hypot(p.x, p.y) }
func (p fourMomentum) eta() float64 { return math.Asinh(p.z / p.pt()) }
func (p fourMomentum) phi() float64 { return math.Atan2(p.y, p.x) }

// mass is negative for a spacelike vector, as in ROOT.
func (p fourMomentum) mass() float64 {
	squared := p.e*p.e - p.x*p.x - p.y*p.y - p.z*p.z
	return math.Copysign(math.Sqrt(math.Abs(squared)), squared)
}

// momentum takes the values of the vector's space and fourth.
func (v vector) momentum(x []float64) fourMomentum {
	p := fourMomentum{x[0], x[1], x[2], x[3]}
	if !v.cartesian {
		sin, cos := math.Sincos(x[2])
		p.x = x[0] * cos
		p.y = x[0] * sin
		p.z = x[0] * math.Sinh(x[1])
	}
	if !v.isEnergy {
		p.e = math.Sqrt(max(0, p.x*p.x+p.y*p.y+p.z*p.z+x[3]*math.Abs(x[3])))
	}
	return p
}

// ofSum returns the function that gives a property of the sum of its arguments' four-vectors.
func ofSum(property func(fourMomentum) float64, needsFourth bool) function {
	return func(c *checker, t *term, args []*node) (*node, error) {
		var vectors []vector
		var operands []*node
		for _, arg := range args {
			v, err := c.vector(t, arg)
			if err != nil {
				return nil, err
			}
			if v.fourth == nil || !needsFourth {
				v.fourth = constant(integer, item{}, nil)
			}
			vectors = append(vectors, v)
			operands = append(operands, v.space[0], v.space[1], v.space[2], v.fourth)
		}
		return across(t, operands, func(x []float64) float64 {
			var sum fourMomentum
			for i, v := range vectors {
				p := v.momentum(x[4*i:])
				sum = fourMomentum{sum.x + p.x, sum.y + p.y, sum.z + p.z, sum.e + p.e}
			}
			return property(sum)
		}), nil
	}
}

// direction returns the nodes of a record's eta and phi.
func (c *checker) direction(t *term, record *node) ([]*node, error) {
	eta := find(record, t.at, "eta")
	phi := find(record, t.at, "phi")
	if eta != nil && phi != nil && eta.depth == record.depth && phi.depth == record.depth {
		return []*node{eta, phi}, c.need(t, double, eta, phi)
	}
	v, err := c.vector(t, record)
	if err != nil || !v.cartesian {
		return v.space[1:], err
	}
	return []*node{
		across(t, v.space[:], func(x []float64) float64 { return fourMomentum{x: x[0], y: x[1], z: x[2]}.eta() }),
		across(t, v.space[:2], func(x []float64) float64 { return math.Atan2(x[1], x[0]) }),
	}, nil
}

// directions returns eta and phi of one record, and then of another.
func (c *checker) directions(t *term, a, b *node) ([]*node, error) {
	ofA, err := c.direction(t, a)
	if err != nil {
		return nil, err
	}
	ofB, err := c.direction(t, b)
	return slices.Concat(ofA, ofB), err
}

// angleBetween returns a - b, from -pi up to pi.
func angleBetween(a, b float64) float64 {
	difference := a - b
	return difference - 2*math.Pi*math.Floor(difference*(0.5/math.Pi)+0.5)
}

func squaredDistance(etaA, phiA, etaB, phiB float64) float64 {
	eta := etaA - etaB
	phi := angleBetween(phiA, phiB)
	return eta*eta + phi*phi
}

// deltaPhi takes two angles, or records that have one.
func deltaPhi(c *checker, t *term, args []*node) (*node, error) {
	angles := slices.Clone(args)
	for i, arg := range args {
		if arg.kind != record {
			continue
		}
		angles[i] = find(arg, t.at, "phi")
		if angles[i] == nil {
			direction, err := c.direction(t, arg)
			if err != nil {
				return nil, err
			}
			angles[i] = direction[1]
		}
	}
	n, err := c.arithmetic(t, operation{floats: angleBetween}, angles[0], angles[1])
	n.operands = angles
	return n, err
}

func deltaR(c *checker, t *term, args []*node) (*node, error) {
	angles, err := c.directions(t, args[0], args[1])
	if err != nil {
		return nil, err
	}
	return across(t, angles, func(x []float64) float64 { return math.Sqrt(squaredDistance(x[0], x[1], x[2], x[3])) }), nil
}

// minDeltaR gives, for each item of A, the distance to the nearest item of B.
func minDeltaR(c *checker, t *term, args []*node) (*node, error) {
	angles, err := c.directions(t, args[0], args[1])
	if err != nil {
		return nil, err
	}
	result := args[0].typ
	result.kind = across(t, angles, nil).kind
	result.yields = false
	return &node{typ: result, operands: angles, evaluate: func(r *run) value {
		etaA, phiA := r.broadcast(r.evaluate(asFloat(angles[0], double)), r.evaluate(asFloat(angles[1], double)), t.at)
		etaB, phiB := r.broadcast(r.evaluateWithin(0, asFloat(angles[2], double)), r.evaluateWithin(0, asFloat(angles[3], double)), t.at)
		for event := range r.Rows {
			first, last := span(etaB.lists, event)
			for i, end := span(etaA.lists, event); i < end; i++ {
				nearest := math.Inf(1)
				for j := first; j < last; j++ {
					nearest = min(nearest, squaredDistance(etaA.items[i].float(), phiA.items[i].float(), etaB.items[j].float(), phiB.items[j].float()))
				}
				etaA.items[i] = result.kind.round(math.Sqrt(nearest))
			}
		}
		itemPool.Put(phiA.items)
		itemPool.Put(etaB.items)
		itemPool.Put(phiB.items)
		return etaA
	}}, nil
}
