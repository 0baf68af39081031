package edm

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

const (
	triggerLabel = "TriggerResults"
	// triggerPrefix starts the name of the product in which the framework keeps the decisions of a process's paths.
	triggerPrefix = "edmTriggerResults_" + triggerLabel + "__"
	// pathTitle starts the title of a path's product, and the name of the process follows.
	pathTitle = "trigger path of the process "
)

// ErrNoMenu is the error for decisions whose paths have no names in the file.
var ErrNoMenu = errors.New("the names of its paths are not in the tree ParameterSets")

// ErrUndecoded is the error for decisions whose classes the file does not describe.
var ErrUndecoded = errors.New("it is not decoded; Options.StreamersFrom can lend the descriptions of its classes")

// IsTriggerPath reports whether a product is one that [File.AddTriggers] has made.
func IsTriggerPath(p schema.Product) bool {
	return p.Type.Kind == schema.Bool && strings.HasPrefix(p.Title, pathTitle)
}

// AddTriggers adds a boolean for each path that is in the menu of some event. It is false where the menu lacks the path.
// It reads all the decisions, since only they say which menus there are.
//
// As in NanoAOD, a name loses its version. If several processes have a path of one name, the latest gets the name, and the
// others get _pPROCESS after it. A path is not added if the tree has a product of its name.
// Unless the paths are offered, they are only for expressions to read.
func (f *File) AddTriggers(v *View, offered bool) error {
	all, err := f.readDecisions(v.tree)
	if err != nil {
		return err
	}
	isOwn := map[string]bool{}
	for _, p := range v.tree.Schema().Products {
		isOwn[p.Name] = true
	}
	latest := map[string]*decisions{}
	for _, d := range all {
		for _, name := range d.names {
			latest[name] = d
		}
	}
	for _, d := range all {
		for path, name := range d.names {
			if latest[name] != d {
				name += "_p" + d.process
			}
			if !isOwn[name] {
				v.add(addition{
					product: schema.Product{Name: name, Title: pathTitle + d.process, Type: schema.Of(schema.Bool)},
					path:    &pathReader{d, path},
				})
			}
		}
	}
	if offered {
		v.offered = len(v.added)
	}
	return nil
}

// readDecisions returns those of each process, earliest first.
func (f *File) readDecisions(tree events.Source) ([]*decisions, error) {
	var all []*decisions
	for product, p := range tree.Schema().Products {
		process, isResults := strings.CutPrefix(p.Name, triggerPrefix)
		if !isResults {
			continue
		}
		f.prefetch(tree, product)
		var d *decisions
		err := settling(f.lifetime, tree, product, func() error {
			d = &decisions{
				file: f, tree: tree, product: product, process: strings.TrimSuffix(process, "."),
				paths: map[string]int{}, menus: map[string][]int{}, blocks: map[int64]block{},
			}
			return d.load(events.All)
		})
		if err != nil {
			return nil, err
		}
		all = append(all, d)
	}
	steps, err := f.steps()
	slices.SortStableFunc(all, func(a, b *decisions) int { return cmp.Compare(steps[a.process], steps[b.process]) })
	return all, err
}

// decisions is one TriggerResults product. Its hundreds of paths are read one by one, so it keeps what it has decoded.
type decisions struct {
	file    *File
	tree    events.Source
	product int
	process string

	mu sync.Mutex // guards the fields below
	// names has those of the paths in all menus, without versions, and paths has their indices.
	names []string
	paths map[string]int
	// menus has the path of each decision, by the ID of the menu.
	menus map[string][]int
	// blocks has the decoded blocks by their first entry, and loaded has those entries, oldest first.
	blocks map[int64]block
	loaded []int64
}

const blockEntries = 1024

// block has a bit for each path and entry. It lacks the paths that first came up after it.
type block [][blockEntries / 64]uint64

// load decodes the blocks of some entries. The caller holds mu, or is the only user.
func (d *decisions) load(entries events.Range) error {
	const cacheBytes, blockBytesPerPath = 16 << 20, blockEntries / 8
	return eachBatch(d.file.lifetime, d.tree, []int{d.product}, entries, blockEntries, func(b *events.Batch) error {
		decoded, err := d.decode(&b.Columns[0], b.Range)
		if err != nil {
			return errorf("%s: %w", d.tree.Schema().Products[d.product].Name, err)
		}
		for len(d.loaded) > 0 && len(d.loaded)*max(1, len(d.names))*blockBytesPerPath > cacheBytes {
			delete(d.blocks, d.loaded[0])
			d.loaded = d.loaded[1:]
		}
		d.blocks[b.Start] = decoded
		d.loaded = append(d.loaded, b.Start)
		return nil
	})
}

func (d *decisions) decode(c *events.Column, entries events.Range) (block, error) {
	const stateBits, passed = 3, 1
	results := value{column: c}.member("obj")
	if !hasPart(c.Type, "obj", "paths_", "status_") && !hasNoPaths(results.member("paths_").column) {
		return nil, ErrUndecoded
	}
	var fired block
	for row := range int(entries.Len()) {
		results.row = row
		statuses := results.member("paths_")
		isPresent := value{c, row}.member("present").int() != 0
		if !isPresent || statuses.len() == 0 {
			continue
		}
		menu, err := d.menuOf(results)
		if err != nil {
			return nil, err
		}
		if len(menu) != statuses.len() {
			return nil, fmt.Errorf("entry %d has %d decisions, and its menu has %d paths", entries.Start+int64(row), statuses.len(), len(menu))
		}
		fired = append(fired, make(block, len(d.names)-len(fired))...)
		status := statuses.item(0).member("status_")
		for _, path := range menu {
			if status.int()&stateBits == passed {
				fired[path][row/64] |= 1 << (row % 64)
			}
			status.row++
		}
	}
	return fired, nil
}

func hasNoPaths(paths *events.Column) bool {
	return paths != nil && paths.Type.Kind == schema.List && paths.Total() == 0
}

func (d *decisions) menuOf(results value) ([]int, error) {
	// The oldest files have the names in each event.
	var names []string
	for name := range results.member("names_").items() {
		names = append(names, name.text())
	}
	if len(names) > 0 {
		return d.pathsOf(names), nil
	}
	id := hashOf(results.member("psetid_"))
	if menu, isKnown := d.menus[id]; isKnown {
		return menu, nil
	}
	set, err := d.file.parameterSet(id)
	if err != nil {
		return nil, err
	}
	names = set.Find("@trigger_paths").Values
	if names == nil {
		return nil, ErrNoMenu
	}
	d.menus[id] = d.pathsOf(names)
	return d.menus[id], nil
}

var pathVersion = regexp.MustCompile(`_v[0-9]+$`)

// pathsOf returns the index of each name, and adds the names that are new.
func (d *decisions) pathsOf(names []string) []int {
	menu := make([]int, len(names))
	for i, name := range names {
		name = pathVersion.ReplaceAllString(name, "")
		if _, isKnown := d.paths[name]; !isKnown {
			d.paths[name] = len(d.names)
			d.names = append(d.names, name)
		}
		menu[i] = d.paths[name]
	}
	return menu
}

func (d *decisions) blockAt(start int64) (block, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, isLoaded := d.blocks[start]; !isLoaded {
		if err := d.load(events.Range{Start: start, End: start + blockEntries}); err != nil {
			return nil, err
		}
	}
	return d.blocks[start], nil
}

// pathReader reads the decisions of one path.
type pathReader struct {
	decisions *decisions
	path      int
}

func (r pathReader) Read(b *events.Batch) error {
	out := b.Columns[0].Grow(int(b.Len()))
	clear(out)
	for start := b.Start - b.Start%blockEntries; start < b.End; start += blockEntries {
		fired, err := r.decisions.blockAt(start)
		if err != nil {
			return err
		}
		if r.path >= len(fired) {
			continue
		}
		for entry := max(start, b.Start); entry < min(start+blockEntries, b.End); entry++ {
			row := entry - start
			out[entry-b.Start] = byte(fired[r.path][row/64] >> (row % 64) & 1)
		}
	}
	return nil
}

func (pathReader) Close() {}
