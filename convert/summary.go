package convert

import (
	"example.org/root2h5/connector"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// Summary says what a job converted or compared, and what it left out.
type Summary struct {
	// Inputs are those that were read, and InputBytes their size. Bad are those that were left out, each with why.
	Inputs, Bad []string
	InputBytes  int64
	Output      string
	OutputBytes int64
	Trees       []TreeSummary
	// Objects counts the histograms, parameters and texts. Summed says that the histograms are sums over the inputs.
	Objects int
	Summed  bool
	Skipped []SkippedKey
	// Selections are those of the conversion and of its appends.
	Selections []Selection
	// Partial are the inputs that are earlier outputs, and that may lack things of their own inputs.
	Partial []string
	// Recovered are the inputs that are incomplete.
	Recovered []string
	// Unread are the inputs of which Entries takes no event, and so nothing else. ReadInPart are those of which it takes
	// some events, and whose bookkeeping and objects therefore count more events than the output has.
	Unread, ReadInPart []string
	// Resumed says that the job went on from a checkpoint, and FinishedBefore that there was nothing left to do.
	Resumed, FinishedBefore bool
	// Plugins names the filters that readers need a plugin for.
	Plugins []string
	// OtherSplits has the summaries of the outputs after the first, if the conversion has several.
	OtherSplits []*Summary
	// Stages has the time and bytes of reading and of writing, after a conversion.
	Stages []connector.Stage
	// Exported is for an output that is a ROOT file.
	Exported Exported
}

// Exported says what a ROOT file holds in another way than its inputs. Each name has the form TREE/BRANCH.
type Exported struct {
	// Counters are the branches that were added to hold the lengths of lists.
	Counters []string
	// Flattened are the products that have a class, and could not be written as objects of it.
	Flattened []BareProduct
	// Zeroed are the products that lack members of their class. Those are written as 0 or empty.
	Zeroed []string
}

// TreeSummary is the part of a Summary about one tree.
type TreeSummary struct {
	Path string
	// Entries and Products count what the output has, and AllEntries and AllProducts what the inputs have.
	// Without the inputs, as in Check, those two count only what was selected.
	Entries, AllEntries   int64
	Products, AllProducts int
	// Failed counts the events that were read and did not pass the cut. Earlier counts those from before an append.
	Failed, Earlier int64
	// Repeats counts the entries that are not stored because an equal one is. They are not among AllEntries.
	Repeats int64
	// OtherRows counts the rows that went to another split, or to none.
	OtherRows int64
	// CutFlows has one item for each sample that has steps, in each run that was read.
	CutFlows []CutFlow
	// HasItemRows says that a step has made rows of items. Failed is then 0, and ExtraRows is the rows that the steps
	// leave less the events that were read.
	HasItemRows bool
	ExtraRows   int64
	// Renumbered are the indices that the steps kept right, and Unresolved those whose target they could not tell.
	Renumbered, Unresolved []string
	// Narrowed are the products of which only some members are kept.
	Narrowed []string
	// OutsideStep is the kind, such as "cut", of the job's first step that drops or repeats entries, if that does not apply to this tree.
	OutsideStep string
	// OutsideEntries says that the job has a range of entries, which does not apply to this tree.
	OutsideEntries bool
	Opaque         []OpaqueValue
	// LacksDescriptions says that some value is opaque for want of a class description, which another file may have.
	LacksDescriptions bool
	// Uneven are the products that do not have as many entries as the tree.
	Uneven []schema.Product
	// Shortened are the products that go on past the end of the tree, and of which the selection leaves out such entries.
	Shortened []string
	// Unselected are the products that the selection leaves out of some input, and Added those that no input has.
	Unselected, Added []string
	// Filled and Dropped are the products that some inputs lack, and Widened those whose type differs between them.
	Filled, Dropped, Widened []string
	// DroppedMembers are the members of products that are left out because some inputs lack them. Filled has members too.
	DroppedMembers []string
	Padded         []Padded
	Lossy          []Lossy
	Bare           []BareProduct
	// HEPCCE is for the event tree, after a conversion to packed ROOT rows.
	HEPCCE HEPCCEObstacles
}

// Padded is lists that were padded to one length and share a mask.
type Padded struct {
	// Valid names the mask.
	Valid  string `json:"valid"`
	Length int    `json:"length"`
	// CutOff counts the objects that did not fit.
	CutOff int64 `json:"cut_off"`
}

// OpaqueValue is a product, or a member of one, that is kept as raw bytes.
type OpaqueValue struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// SkippedKey is something in a ROOT file that the output does not hold.
type SkippedKey struct {
	Path   string `json:"path"`
	Class  string `json:"class"`
	Reason string `json:"reason"`
}

// Lossy is the products of a tree that are stored with one loss.
type Lossy struct {
	Loss     layout.Loss
	Products []string
	// Compared says that the values were compared with the inputs. Worst is then the largest error, which WorstIn has,
	// and Limit that product's [layout.Bound.Limit].
	Compared     bool
	Worst, Limit float64
	WorstIn      string
}

// BareProduct is an object that [ROOT] has to write by its type alone, so that C++ cannot read it as its class.
type BareProduct struct{ Name, Reason string }

// HEPCCEObstacles are what keeps HEP-CCE's reader from reading an event tree right.
type HEPCCEObstacles struct {
	// NotClasses are the products whose rows are not objects of a class. The reader crashes on them.
	NotClasses []string
	// SeveralBlocks says that the events are of more than one luminosity block. The reader gives all that of the first.
	SeveralBlocks bool
	// MadeUpIDs says that some events have their row as their number, or 0 as their run or block.
	MadeUpIDs bool
}
