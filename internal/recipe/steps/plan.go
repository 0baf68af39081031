package steps

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/schema"
)

// Options are what the steps need to know beyond the tree.
type Options struct {
	// Total gives the value of total(name), for each name that [Totals] lists. If it is nil, total is refused.
	Total func(name string) (float64, error)
	// Resolve is for follow, which is refused if it is nil.
	Resolve expr.Resolver
}

// Totals returns the arguments of total in some steps, such as Runs.genEventSumw, sorted and each once.
func Totals(steps []Step) (names []string) {
	for _, step := range steps {
		names = append(names, expr.Totals(step.Text)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Plan is some steps that have been checked against a tree. It is safe for concurrent use.
type Plan struct {
	// Tree has the products that the steps leave. Its Entries are still those of the source.
	Tree *schema.Tree
	// Indices has, for each Select and Sort, the products that hold positions in the step's collection, or may do so.
	Indices []Index

	source *schema.Tree
	slots  []slot
	stages []stage
	last   table
}

// table is the products that one step sees.
type table struct {
	tree *schema.Tree
	// slots has the slot of each product.
	slots []int
	// level counts the Rows steps that came before.
	level int
}

// stage is a step with what [Plan.Measure] needs of it.
type stage struct {
	kind   Kind
	before table
	uses   []use
	// test, which a cut has, clears the bytes of live whose rows do not pass.
	test func(f *frame, live []byte) error
	// lengths, which Rows has, returns the number of items in each row.
	lengths func(f *frame) []int64
}

// slot is one version of a product. The first slots are the source's products.
type slot struct {
	// from is the slot that this one has its members from, or noSlot. Only the members that are wanted are read.
	from int
	// uses is all else that it needs.
	uses []use
	// build returns the values, once the frame has those of from and uses.
	build func(f *frame) (array.Array, error)
	// repeated says that a Rows step has repeated the values.
	repeated bool
}

const noSlot = -1

// use is a part of a slot.
type use struct {
	slot int
	part expr.Use
}

// Check checks some steps, in order, against a tree. It reads no value.
func Check(tree *schema.Tree, steps []Step, options Options) (*Plan, error) {
	p := &Plan{source: tree, last: table{tree: tree}}
	for i := range tree.Products {
		p.slots = append(p.slots, slot{from: noSlot})
		p.last.slots = append(p.last.slots, i)
	}
	for i, step := range steps {
		b := newBuilder(p, i, step.Kind)
		b.scope.Total = options.Total
		b.scope.Resolve = options.Resolve
		if err := b.add(step); err != nil {
			return nil, inStep(i, err)
		}
		p.stages = append(p.stages, b.stage)
		p.last = b.after
	}
	p.Tree = p.last.tree
	return p, nil
}

// builder adds one step to a plan.
type builder struct {
	stage
	plan  *Plan
	step  int
	scope *expr.Scope
	// after starts as a copy of the table before the step.
	after table
}

func newBuilder(p *Plan, step int, kind Kind) *builder {
	tree := *p.last.tree
	tree.Products = slices.Clone(tree.Products)
	return &builder{
		stage: stage{kind: kind, before: p.last},
		plan:  p,
		step:  step,
		scope: expr.NewScope(p.last.tree),
		after: table{tree: &tree, slots: slices.Clone(p.last.slots), level: p.last.level},
	}
}

func (b *builder) add(step Step) error {
	switch step.Kind {
	case Cut:
		return b.addCut(step.Text)
	case Define:
		return b.addDefine(step.Text)
	case Select:
		return b.addSelector(b.scope.Selector(step.Text))
	case Sort:
		return b.addSelector(b.scope.Sorter(step.Text))
	case Rows:
		return b.addRows(step.Text)
	case LumiMask:
		return b.addLumiMask(step.Lumis)
	case Mask:
		return nil
	}
	return fmt.Errorf("there is no step %.40q", step.Kind)
}

func (b *builder) addCut(text string) error {
	condition, err := b.scope.Condition(text)
	if err != nil {
		return err
	}
	b.uses = b.before.usesOf(condition.Uses...)
	b.test = func(f *frame, live []byte) error { return inStep(b.step, condition.Evaluate(live, f.input(b.before))) }
	return nil
}

func (t table) usesOf(parts ...expr.Use) []use {
	uses := make([]use, len(parts))
	for i, part := range parts {
		uses[i] = use{t.slots[part.Product], part}
	}
	return uses
}

func (b *builder) newSlot(s slot) int {
	b.plan.slots = append(b.plan.slots, s)
	return len(b.plan.slots) - 1
}

// derive gives a product a new slot, whose values are a function of its present ones.
func (b *builder) derive(product int, uses []use, change func(*frame, array.Array) (array.Array, error)) {
	from := b.after.slots[product]
	b.after.slots[product] = b.newSlot(slot{
		from: from, uses: uses, repeated: b.plan.slots[from].repeated,
		build: func(f *frame) (array.Array, error) { return change(f, f.values[from]) },
	})
}

// put replaces the product that has the same name, or else adds the product.
func (b *builder) put(p schema.Product, s slot) {
	p.Entries = b.after.tree.Entries
	i := b.after.find(p.Name)
	if i < 0 {
		b.after.tree.Products = append(b.after.tree.Products, p)
		b.after.slots = append(b.after.slots, b.newSlot(s))
		return
	}
	b.after.tree.Products[i] = p
	b.after.slots[i] = b.newSlot(s)
}

// remove leaves out the products for whose index unwanted is true.
func (b *builder) remove(unwanted func(product int) bool) {
	var products []schema.Product
	var slots []int
	for i, p := range b.after.tree.Products {
		if !unwanted(i) {
			products = append(products, p)
			slots = append(slots, b.after.slots[i])
		}
	}
	b.after.tree.Products = products
	b.after.slots = slots
}

func (t table) find(name string) int {
	return slices.IndexFunc(t.tree.Products, func(p schema.Product) bool { return p.Name == name })
}

// Origin returns the source's product that a product of the plan's tree has its values from, whether they are
// selected, sorted or repeated. For a product that a step has made, it returns -1.
func (p *Plan) Origin(product int) int { return p.origin(p.last.slots[product]) }

func (p *Plan) origin(slot int) int {
	for slot >= len(p.source.Products) {
		slot = p.slots[slot].from
	}
	return slot
}

// Measured returns the source's products that [Plan.Measure] may read, in order.
func (p *Plan) Measured() []int {
	var uses []use
	for _, s := range p.stages {
		uses = append(uses, s.uses...)
	}
	return p.demandOf(uses).products()
}

// Needs returns the source's products that a view of some outputs reads, in order.
func (p *Plan) Needs(outputs []int) []int {
	var uses []use
	for _, output := range outputs {
		if output != SourceEntry {
			uses = append(uses, use{p.last.slots[output], expr.Use{Whole: true}})
		}
	}
	return p.demandOf(uses).products()
}

// demand is the parts of the source's products that some uses come down to.
type demand struct {
	parts events.Parts
	// whole has the products that are needed in full.
	whole map[int]bool
}

func (d demand) products() []int { return slices.Sorted(maps.Keys(d.parts)) }

func (p *Plan) demandOf(uses []use) demand {
	d := demand{parts: events.Parts{}, whole: map[int]bool{}}
	type key struct {
		slot  int
		path  string
		whole bool
	}
	seen := map[key]bool{}
	for waiting := slices.Clone(uses); len(waiting) > 0; waiting = waiting[1:] {
		u := waiting[0]
		k := key{u.slot, strings.Join(u.part.Path, "\x00"), u.part.Whole}
		if seen[k] {
			continue
		}
		seen[k] = true
		if u.slot < len(p.source.Products) {
			t := p.source.Products[u.slot].Type
			u.part.AddTo(d.parts.Add(u.slot), t)
			if len(u.part.Path) == 0 && (u.part.Whole || len(t.Hoist().Members) == 0) {
				d.whole[u.slot] = true
			}
			continue
		}
		s := &p.slots[u.slot]
		waiting = append(waiting, s.uses...)
		if s.from != noSlot {
			waiting = append(waiting, use{s.from, u.part})
		}
	}
	return d
}
