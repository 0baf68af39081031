package columnar

import (
	"fmt"
	"strings"
)

// OpenTrees counts the trees of a store that have not been closed.
type OpenTrees int

// CheckNone returns [ErrTreeOpen] if any tree is open.
func (n OpenTrees) CheckNone() error {
	if n > 0 {
		return ErrTreeOpen
	}
	return nil
}

// CheckAdd returns an error if nothing more may be added to the store yet.
func (n OpenTrees) CheckAdd(allowsSeveral bool) error {
	if allowsSeveral {
		return nil
	}
	return n.CheckNone()
}

// TreePaths are the paths of the trees that a store has been given. The zero value has none.
type TreePaths struct{ taken map[string]bool }

// Add refuses a path that has a tree already, since a reader would take one of the two trees for the whole.
func (p *TreePaths) Add(path []string) error {
	key := fmt.Sprintf("%q", path)
	if p.taken[key] {
		return fmt.Errorf("the tree %q has been added already; write all of a tree before the next", strings.Join(path, "/"))
	}
	if p.taken == nil {
		p.taken = map[string]bool{}
	}
	p.taken[key] = true
	return nil
}
