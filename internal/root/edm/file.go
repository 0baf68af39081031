package edm

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// The trees of an EDM file.
const (
	Events           = "Events"
	LuminosityBlocks = "LuminosityBlocks"
	Runs             = "Runs"
	MetaData         = "MetaData"
	ParameterSets    = "ParameterSets"
	Parentage        = "Parentage"
)

// ErrNoProvenance is the error for a file without the tables of an EDM file.
var ErrNoProvenance = errorf("it has no CMS provenance, which is in the trees MetaData and ParameterSets of an EDM file")

// Error is a fault in the content of a file, as opposed to a failure to read it. It does not name the file.
type Error struct{ error }

func (e Error) Unwrap() error { return e.error }

func errorf(format string, args ...any) error { return Error{fmt.Errorf(format, args...)} }

// IsEvents reports whether a tree has products in the wrappers of an EDM file.
func IsEvents(tree *schema.Tree) bool {
	return isTree(tree, Events) && slices.ContainsFunc(tree.Products, func(p schema.Product) bool { return strings.HasPrefix(p.Class, "edm::Wrapper<") })
}

// File is one EDM file, or a conversion of one or more. It is safe for concurrent use.
type File struct {
	// lifetime ends the reading of the tables.
	lifetime context.Context
	openTree func(name string) (events.Source, error)
	fetch    func(events.Source)

	metaData func() (events.Source, error)
	// blobs has the text of each ParameterSet, by its ID.
	blobs     func() (map[string]string, error)
	processes func() ([]process, error)
}

// NewFile returns the file whose trees a function opens. For a tree that the file lacks, the function returns nil.
// fetch is told what is about to be read.
func NewFile(ctx context.Context, openTree func(name string) (events.Source, error), fetch func(events.Source)) *File {
	f := &File{lifetime: ctx, openTree: openTree, fetch: fetch}
	f.metaData = sync.OnceValues(func() (events.Source, error) { return openTree(MetaData) })
	f.blobs = sync.OnceValues(f.readBlobs)
	f.processes = sync.OnceValues(f.readProcesses)
	return f
}

func (f *File) prefetch(tree events.Source, products ...int) {
	f.fetch(events.Select(tree, products, events.All))
}

// table returns what a function makes of each row of a product of MetaData. A conversion has a row for each input.
func table[T any](f *File, name string, convert func(value) T) ([]T, error) {
	tree, err := f.metaData()
	if err != nil {
		return nil, err
	}
	return collect(f, tree, name, convert)
}

// hashOf returns the 16 bytes of an edm::Hash. The oldest files spell them in hexadecimal.
func hashOf(v value) string {
	text := v.member("hash_").text()
	if bytes, err := hex.DecodeString(text); err == nil && len(bytes) == 16 {
		return string(bytes)
	}
	return text
}

const blobsProduct = "IdToParameterSetsBlobs"

func (f *File) readBlobs() (map[string]string, error) {
	blobs := map[string]string{}
	add := func(pair value) {
		blobs[hashOf(pair.member("first"))] = pair.member("second", "pset_").text()
	}
	tree, err := f.openTree(ParameterSets)
	if err != nil {
		return nil, err
	}
	_, err = collect(f, tree, blobsProduct, func(pair value) (none struct{}) {
		add(pair)
		return none
	})
	if err != nil {
		return nil, err
	}
	// Before CMSSW 3_8, the sets were one value in MetaData.
	_, err = table(f, "ParameterSetMap", func(pairs value) (none struct{}) {
		for pair := range pairs.items() {
			add(pair)
		}
		return none
	})
	return blobs, err
}

// process is one configuration of one step of the processing. A process has several if its events come from several jobs.
type process struct {
	name, release string
	// setID is the ID of the ParameterSet that has all its modules.
	setID string
	// step counts the processes before it.
	step int
}

// readProcesses returns the distinct configurations, earliest process first.
func (f *File) readProcesses() ([]process, error) {
	var all []process
	seen := map[process]bool{}
	addHistories := func(histories value) (none struct{}) {
		for history := range histories.items() {
			if pair := history.member("second"); pair.column != nil {
				history = pair
			}
			steps := history.member("data_")
			for step := range steps.len() {
				p := processOf(steps.item(step), step)
				if !seen[p] {
					all = append(all, p)
				}
				seen[p] = true
			}
		}
		return none
	}
	for _, name := range []string{"ProcessHistory", "ProcessHistoryMap"} {
		if _, err := table(f, name, addHistories); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(all, func(a, b process) int { return a.step - b.step })
	return all, nil
}

// steps returns the number of processes before each, by its name.
func (f *File) steps() (map[string]int, error) {
	processes, err := f.processes()
	steps := map[string]int{}
	for _, p := range processes {
		steps[p.name] = p.step
	}
	return steps, err
}

func processOf(configuration value, step int) process {
	return process{
		name:    configuration.member("processName_").text(),
		release: strings.Trim(configuration.member("releaseVersion_").text(), `"`),
		setID:   hashOf(configuration.member("parameterSetID_")),
		step:    step,
	}
}

// parameterSet returns nil if the file has no set of that ID.
func (f *File) parameterSet(id string) (ParameterSet, error) {
	blobs, err := f.blobs()
	if err != nil || blobs[id] == "" {
		return nil, err
	}
	return parseParameterSet(blobs[id])
}
