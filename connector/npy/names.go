package npy

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"example.org/root2h5/internal/store/columnar"
)

// longestName leaves room for a number and the extension within the 255 bytes that file systems allow.
const longestName = 230

// unusable matches the names that Windows keeps for devices, and the names that it would trim to nothing.
var unusable = regexp.MustCompile(`^(?i:[. ]+|(con|conin\$|conout\$|prn|aux|nul|com\d|lpt\d) *(\..*)?)$`)

// portable escapes more of a link's name, until any file system takes it as it is.
func portable(link string) string {
	name := columnar.PercentEncode(link, func(r rune) bool { return r > '~' || strings.ContainsRune(`<>:"\|?*`, r) })
	if unusable.MatchString(name) {
		return fmt.Sprintf("%%%02X%s", name[0], name[1:])
	}
	return name
}

// fold returns what is left of a name on a file system that ignores case, and dots and spaces at the end.
func fold(name string) string { return strings.ToLower(strings.TrimRight(name, ". ")) }

// directory gives out the names within one directory.
type directory struct {
	path string
	// taken has, for each folded name, the last number that was tried after it.
	taken map[string]int
}

func newDirectory(path string) *directory { return &directory{path, map[string]int{}} }

// claim returns the path for a link. A name that is cut short or would collide gets "~~" and a number,
// which no link has.
func (d *directory) claim(link, extension string) string {
	base := portable(link)
	cut := len(base) > longestName
	if cut {
		base = base[:longestName]
	}
	name := base + extension
	for first := fold(name); cut || d.taken[fold(name)] > 0; cut = false {
		d.taken[first]++
		name = fmt.Sprintf("%s~~%d%s", base, d.taken[first], extension)
	}
	d.taken[fold(name)] = 1
	return path.Join(d.path, name)
}
