package layout

import "example.org/root2h5/schema"

// wholeTreeName is the compound that holds a tree in the compound layout.
const wholeTreeName = "rows"

// compoundLayout is the columns layout for a tree whose products have all been put in compounds.
type compoundLayout struct{ columnsLayout }

func (compoundLayout) arrange(tree *schema.Tree) *schema.Tree { return tree.AsCompound(wholeTreeName) }

func (compoundLayout) checkLoss(l Loss, o Options) error { return refuseZFP(l, o.Layout) }
