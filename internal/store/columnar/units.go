package columnar

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.org/root2h5/schema"
)

// CheckSameUnits refuses to join the values of two products that give different units, for themselves or for a member.
func CheckSameUnits(earlier, later schema.Attributes) error {
	for _, name := range slices.Sorted(maps.Keys(later)) {
		before, inBoth := earlier[name]
		isUnits := name == "units" || strings.HasPrefix(name, "units ")
		if isUnits && inBoth && before != later[name] {
			return fmt.Errorf("its attribute %q is %#v, and was %#v before", name, later[name], before)
		}
	}
	return nil
}
