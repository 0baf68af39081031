package edm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/schema"
)

// Product says where one product comes from.
type Product struct {
	Tree  string `json:"tree"`
	Name  string `json:"name"`
	Class string `json:"class"`
	// Module is the C++ type of the module that made it. It is empty if the file does not say.
	Module   string `json:"module"`
	Label    string `json:"label"`
	Instance string `json:"instance"`
	Process  string `json:"process"`
	Release  string `json:"release"`
}

// registered is an entry of a ProductRegistry. Its Module and Release are empty.
type registered struct {
	Product
	// id is its BranchID, and aliasOf that of the product whose other name it is, or 0.
	id, aliasOf int64
}

// readRegistry returns the entries of each row of MetaData.
func (f *File) readRegistry() ([][]registered, error) {
	return table(f, "ProductRegistry", func(registry value) (entries []registered) {
		for pair := range registry.member("productList_").items() {
			entries = append(entries, registeredOf(pair.member("second")))
		}
		return entries
	})
}

func registeredOf(description value) registered {
	p := Product{
		Tree:     map[int64]string{0: Events, 1: LuminosityBlocks, 2: Runs}[description.member("branchType_").int()],
		Class:    description.member("fullClassName_").text(),
		Label:    description.member("moduleLabel_").text(),
		Instance: description.member("productInstanceName_").text(),
		Process:  description.member("processName_").text(),
	}
	p.Name = strings.Join([]string{description.member("friendlyClassName_").text(), p.Label, p.Instance, p.Process}, "_") + "."
	return registered{p, description.member("branchID_", "id_").int(), description.member("aliasForBranchID_", "id_").int()}
}

// Products returns the products that the file stores, in the order of their trees and processes. A product is there more
// than once if different releases or types of module made it.
func (f *File) Products() ([]Product, error) {
	stored, err := f.storedProducts()
	if err != nil {
		return nil, err
	}
	processes, err := f.processes()
	if err != nil {
		return nil, err
	}
	var all []Product
	described := map[string]bool{}
	for _, process := range processes {
		modules, err := f.parameterSet(process.setID)
		if err != nil {
			return nil, err
		}
		described[process.name] = true
		for _, p := range stored {
			if p.Process != process.name {
				continue
			}
			p.Release = process.release
			p.Module, err = f.moduleType(modules, p.Label)
			if err != nil {
				return nil, err
			}
			all = append(all, p)
		}
	}
	all = append(all, slices.DeleteFunc(stored, func(p Product) bool { return described[p.Process] })...)
	slices.SortStableFunc(all, func(a, b Product) int { return cmp.Compare(a.Tree, b.Tree) })
	return distinct(all), nil
}

// storedProducts leaves out the ancestors of the stored products, which the registry also has.
func (f *File) storedProducts() ([]Product, error) {
	registries, err := f.readRegistry()
	if err != nil {
		return nil, err
	}
	if len(registries) == 0 {
		return nil, ErrNoProvenance
	}
	var stored []Product
	for _, name := range []string{Events, LuminosityBlocks, Runs} {
		tree, err := f.openTree(name)
		if err != nil {
			return nil, err
		}
		if tree == nil {
			continue
		}
		has := map[string]bool{}
		for _, p := range tree.Schema().Products {
			has[p.Name] = true
		}
		for _, entry := range slices.Concat(registries...) {
			if entry.Tree == name && has[entry.Name] {
				stored = append(stored, entry.Product)
			}
		}
	}
	return distinct(stored), nil
}

func distinct[T comparable](all []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(all, func(item T) bool {
		isRepeat := seen[item]
		seen[item] = true
		return isRepeat
	})
}

// The parameters in which the framework describes a module.
const (
	// ModuleType is its C++ type, and ModuleKind is EDProducer, EDFilter, Source or the like.
	ModuleType  = "@module_type"
	ModuleKind  = "@module_edm_type"
	ModuleLabel = "@module_label"
)

// findModule returns the parameter of a process that has the module of a label.
func findModule(modules ParameterSet, label string) Parameter {
	module := modules.Find(label)
	if module.Name == "" && label == "source" {
		return modules.Find("@main_input")
	}
	return module
}

func (f *File) moduleType(modules ParameterSet, label string) (string, error) {
	module := findModule(modules, label)
	switch {
	case len(module.setIDs) == 1:
		set, err := f.parameterSet(module.setIDs[0])
		return set.Text(ModuleType), err
	case len(module.Sets) == 1:
		return module.Sets[0].Text(ModuleType), nil
	case label == triggerLabel:
		return "TriggerResultInserter", nil // the framework adds it to every process
	}
	return "", nil
}

// Configuration is what one process has under a label: a module, a path or a named ParameterSet.
type Configuration struct {
	Process, Release string
	Parameter        Parameter
}

// Configurations returns the distinct configurations of a label, earliest process first. The label may be LABEL:PROCESS.
func (f *File) Configurations(label string) ([]Configuration, error) {
	processes, err := f.processes()
	if err != nil {
		return nil, err
	}
	label, onlyProcess, _ := strings.Cut(label, ":")
	var all []Configuration
	var labels []string
	seen := map[string]bool{}
	for _, process := range processes {
		if onlyProcess != "" && process.name != onlyProcess {
			continue
		}
		modules, err := f.parameterSet(process.setID)
		if err != nil {
			return nil, err
		}
		for _, module := range modules {
			labels = append(labels, module.Name)
		}
		c := Configuration{process.name, process.release, findModule(modules, label)}
		key := fmt.Sprintf("%#v", c)
		if c.Parameter.Name == "" || seen[key] {
			continue
		}
		seen[key] = true
		c.Parameter.Name = label
		if err := (&expansion{file: f}).expand(&c.Parameter, 0); err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	if len(all) == 0 {
		return nil, errNoLabel(label, onlyProcess, labels)
	}
	return all, nil
}

func errNoLabel(label, process string, labels []string) error {
	switch {
	case len(labels) == 0 && process != "":
		return errorf("it has no configuration of a process %q", process)
	case len(labels) == 0:
		return ErrNoProvenance
	}
	return errorf("no module has the label %q%s", label, suggest(label, distinct(labels)))
}

// expansion puts the sets that are stored apart in the place of their IDs.
type expansion struct {
	file *File
	// bytes counts the text of those sets, since sets that name each other could expand without end.
	bytes int
}

func (e *expansion) expand(p *Parameter, depth int) error {
	const mostBytes = 64 << 20
	blobs, err := e.file.blobs()
	if err != nil {
		return err
	}
	for _, id := range p.setIDs {
		e.bytes += len(blobs[id])
		if depth > schema.MaxDepth || e.bytes > mostBytes {
			return errorf("its ParameterSets contain each other too often")
		}
		set, err := e.file.parameterSet(id)
		if err != nil {
			return err
		}
		if set == nil {
			return errorf("it lacks the ParameterSet %x of the parameter %s", id, p.Name)
		}
		p.Sets = append(p.Sets, set)
	}
	p.setIDs = nil
	for _, set := range p.Sets {
		for i := range set {
			if err := e.expand(&set[i], depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}
