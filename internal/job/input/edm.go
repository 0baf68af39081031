package input

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/root/edm"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// TriggersOption is Selection.Triggers, as messages name it.
const TriggersOption = "Options.Triggers"

// readEDM makes the file one of CMS's, and gives its events what the options ask for. It reads nothing yet.
func (f *File) readEDM(ctx context.Context, options Options) {
	opener := map[string]func() (events.Source, error){}
	f.EDM = edm.NewFile(ctx, func(name string) (events.Source, error) {
		if opener[name] == nil {
			return nil, nil
		}
		return opener[name]()
	})
	for i, k := range f.Keys {
		if k.OpenTree == nil || len(k.Path) != 1 {
			continue
		}
		opener[k.Path[0]] = k.OpenTree
		if k.Path[0] != edm.Events {
			continue
		}
		f.Keys[i].OpenTree = func() (events.Source, error) {
			tree, err := k.OpenTree()
			if err != nil {
				return nil, err
			}
			return f.withTriggers(tree, options)
		}
	}
}

// withTriggers adds the trigger paths to a tree if they are to be stored, or if an expression may name one.
func (f *File) withTriggers(tree events.Source, options Options) (events.Source, error) {
	own := tree.Schema()
	if !edm.HasTriggers(own) {
		return tree, nil
	}
	unknown := slices.DeleteFunc(slices.Clone(options.Names), func(name string) bool {
		return slices.ContainsFunc(own.Products, func(p schema.Product) bool { return p.Name == name || p.Name == name+"." })
	})
	if !options.Triggers && len(unknown) == 0 {
		return tree, nil
	}
	view := edm.NewView(tree)
	err := f.EDM.AddTriggers(view, options.Triggers)
	// Without their names, all paths would seem not to have fired.
	needsNames := options.Triggers || slices.ContainsFunc(unknown, isTriggerName)
	switch {
	case err == nil:
		return view, nil
	case errors.As(err, new(edm.Error)) && (!needsNames || slices.ContainsFunc(own.Products, edm.IsTriggerPath)):
		return tree, nil
	case errors.As(err, new(edm.Error)) && f.root != nil:
		return nil, fmt.Errorf("%s: %w", f.Name, err) // as package rootio does in its own errors
	}
	return nil, err
}

func isTriggerName(name string) bool {
	return recipe.IsTriggerBit(schema.Product{Name: name, Type: schema.Of(schema.Bool)})
}

// IsTrigger reports whether a product is a trigger bit of NanoAOD, or a path of an EDM file.
func IsTrigger(p schema.Product) bool { return recipe.IsTriggerBit(p) || edm.IsTriggerPath(p) }

// keepsAllTriggers reports whether Triggers is meant to add every trigger to whatever Keep takes. It is not if Keep
// itself names some, whether or not this input has them.
func (s Selection) keepsAllTriggers(keptSome bool, misses []spelling.NoMatchError) bool {
	return s.Triggers && !keptSome && !slices.ContainsFunc(misses, func(miss spelling.NoMatchError) bool { return isTriggerName(miss.Glob) })
}

// missTriggers returns a miss if triggers are wanted and the trees have none.
func (s Selection) missTriggers(trees []*Tree) []spelling.NoMatchError {
	if !s.Triggers || slices.ContainsFunc(trees, func(t *Tree) bool { return slices.ContainsFunc(t.Offered(), IsTrigger) }) {
		return nil
	}
	return []spelling.NoMatchError{{Option: TriggersOption, Glob: "HLT_*", Among: "and there is no other trigger path"}}
}

// Offered returns the products that can be chosen. After them come those that are only for expressions to read.
func (t *Tree) Offered() []schema.Product { return edm.Offered(t.Whole) }
