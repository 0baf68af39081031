package input

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/recipe/expr"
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
	}, f.Prefetch)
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
			return f.withEDM(tree, options)
		}
	}
}

// withEDM adds to the events of an EDM file what is to be stored, and what expressions may need.
func (f *File) withEDM(tree events.Source, options Options) (events.Source, error) {
	own := tree.Schema()
	if !edm.IsEvents(own) {
		return tree, nil
	}
	unknown := slices.DeleteFunc(slices.Clone(options.Names), func(name string) bool {
		return slices.ContainsFunc(own.Products, func(p schema.Product) bool { return p.Name == name || p.Name == name+"." })
	})
	if !options.Triggers && !options.References && len(unknown) == 0 {
		return tree, nil
	}
	view := edm.NewView(tree)
	err := f.addTriggers(view, options.Triggers, unknown)
	if err == nil {
		err = f.EDM.AddLabels(view, unknown)
	}
	if options.References {
		f.EDM.AddReferences(view)
	}
	if errors.As(err, new(edm.Error)) && f.root != nil {
		err = fmt.Errorf("%s: %w", f.Name, err) // as package rootio does in its own errors
	}
	return view, err
}

// addTriggers adds the trigger paths if they are to be stored, or if one of some names may be that of a path.
func (f *File) addTriggers(view *edm.View, stores bool, names []string) error {
	if !stores && len(names) == 0 {
		return nil
	}
	hasStoredPaths := slices.ContainsFunc(view.Schema().Products, edm.IsTriggerPath)
	err := f.EDM.AddTriggers(view, stores)
	// Without their names, all paths would seem not to have fired.
	needsNames := stores || slices.ContainsFunc(names, isTriggerName)
	if errors.As(err, new(edm.Error)) && (!needsNames || hasStoredPaths) {
		return nil
	}
	return err
}

// Resolver returns what follows the references in one of the file's trees, or nil if it has none.
func Resolver(tree events.Source) expr.Resolver {
	view, canResolve := edm.CanResolve(tree)
	if !canResolve {
		return nil
	}
	return func(t *schema.Type, label string) (expr.Reference, error) {
		reference, err := view.Resolve(t, label)
		return expr.Reference(reference), err
	}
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
