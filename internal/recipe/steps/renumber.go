package steps

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/schema"
)

// Index is a product with Idx in its name, as a Select or a Sort found it.
type Index struct {
	Step    int
	Product string
	// Renumbered says that the product points into the step's collection. Otherwise its target could not be told,
	// or its type cannot hold -1, and it is left as it was.
	Renumbered bool
}

var (
	// indexName matches Muon_jetIdx, Jet_muonIdx1 and GenPart_genPartIdxMother.
	indexName = regexp.MustCompile(`^([^_]+)_(.+?)Idx`)
	// linkTable matches the tables of PFNano. In those, jetIdx points into the jets that the table is named after.
	linkTable = regexp.MustCompile(`^(.*Jet)(PFCands?|Cands|SVs)$`)
)

// targetOf returns the collection that an index points into by NanoAOD's rule, in any case of letters.
func targetOf(product string) string {
	name := indexName.FindStringSubmatch(product)
	if name == nil {
		return ""
	}
	table := linkTable.FindStringSubmatch(name[1])
	switch {
	case table == nil:
	case name[2] == "jet" && table[1] == "GenFatJet":
		return "GenJetAK8"
	case name[2] == "jet":
		return table[1]
	case name[2] == "pFCands" && strings.HasPrefix(table[1], "Gen"):
		return "GenCands"
	}
	return name[2]
}

// renumber keeps the indices into a collection right when its items are selected or sorted.
func (b *builder) renumber(c *expr.Collection, uses []use, selection func(*frame) (*array.Selection, error)) {
	prefixes := map[string]bool{}
	isCounter := map[string]bool{} // some writers give Muon_jetIdx a counter of its own, nMuon_jetIdx
	for _, p := range b.after.tree.Products {
		prefixes[strings.ToLower(schema.Prefix(p.Name))] = true
		isCounter[p.Counter] = true
		isCounter["n"+p.Name] = true
	}
	for i, p := range b.after.tree.Products {
		number := p.Type
		if number.Kind == schema.List {
			number = number.Elem
		}
		if !strings.Contains(p.Name, "Idx") || isCounter[p.Name] || p.Type.Hoist().Type.Kind.IsFloat() {
			continue
		}
		target := targetOf(p.Name)
		isTarget := strings.EqualFold(target, c.Name)
		if !isTarget && prefixes[strings.ToLower(target)] {
			continue
		}
		renumbered := isTarget && isInteger(number) && number.Kind.IsSigned() && p.Entries == b.after.tree.Entries
		b.plan.Indices = append(b.plan.Indices, Index{Step: b.step, Product: p.Name, Renumbered: renumbered})
		if !renumbered {
			continue
		}
		b.derive(i, append(slices.Clip(uses), use{slot: b.after.slots[i]}), func(f *frame, old array.Array) (array.Array, error) {
			chosen, err := selection(f)
			if err != nil {
				return old, err
			}
			values, err := newPositions(&p, old, chosen, &f.arena)
			return values, inStep(b.step, err)
		})
	}
}

// newPositions returns where the items at some old positions are after a selection, and -1 for those that are gone.
func newPositions(p *schema.Product, old array.Array, s *array.Selection, arena *array.Arena) (array.Array, error) {
	var ofRows array.Selection // divides the old positions among the rows
	if old.Type.Kind == schema.List {
		ofRows.Ends, old = old.Flatten(arena)
	}
	numbers := old.Numbers(arena)
	positions := arena.Int64s(old.Len)
	var moved []int64 // the new position of each item of one row
	for row, length := range s.Lengths {
		moved = moved[:0]
		for range length {
			moved = append(moved, -1)
		}
		start, end := s.Span(row)
		for now, before := range s.Positions[start:end] {
			moved[before] = int64(now)
		}
		for i, end := ofRows.Span(row); i < end; i++ {
			switch before := numbers.Int(int(i)); {
			case before < 0:
				positions[i] = before
			case before < length:
				positions[i] = moved[before]
			default:
				positions[i] = -1
			}
		}
	}
	values, err := integers(p, old.Type, positions, arena)
	if ofRows.Ends != nil {
		values = array.ListOf(ofRows.Ends, values)
	}
	return values, err
}

func isInteger(t *schema.Type) bool {
	return t.Kind.IsNumber() && !t.Kind.IsFloat() && t.Kind != schema.Bool && len(t.Dims) == 0
}

// integers returns an array of some integers for a product.
func integers(p *schema.Product, t *schema.Type, values []int64, arena *array.Arena) (array.Array, error) {
	size := t.Kind.Size()
	bits := 8 * size
	if t.Kind.IsSigned() {
		bits--
	}
	data := arena.Bytes(size*len(values) + 8)
	for i, v := range values {
		if v>>bits > 0 {
			return array.Array{}, fmt.Errorf("%q is of %v, and cannot hold %d", p.Name, t.Kind, v)
		}
		binary.LittleEndian.PutUint64(data[i*size:], uint64(v)) // the next value overwrites the excess
	}
	return array.Array{Type: t, Data: data[:size*len(values)], Len: len(values)}, nil
}
