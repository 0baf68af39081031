package rootio

import (
	"regexp"
	"strings"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/th1"
	"example.org/root2h5/internal/root/wire"
)

var histogramClass = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:TH([123])[CSILFD]|TProfile(?:([23])D)?)$`)
})

// histogramAxes returns the number of axes of a histogram class, or 0 for any other.
func histogramAxes(class string) int {
	match := histogramClass().FindStringSubmatch(class)
	switch {
	case match == nil:
		return 0
	case class == "TProfile":
		return 1
	}
	return int((match[1] + match[2])[0] - '0')
}

// Bits of a histogram's fBits, of an axis's fBits, and of an axis's fBits2.
const (
	isAverageBit  = 1 << 18
	notWeightsBit = 1 << 19
	powerOfTwoBit = 1 << 20

	axisRangeBit   = 1 << 11
	integerAxisBit = 1 << 22

	canExtendBit = 1 << 1
)

// considerOverflows is the value of fStatOverflows with which the statistics include the flow bins.
const considerOverflows = 1

var axisMembers = []string{"fXaxis", "fYaxis", "fZaxis"}

// ROOT's names for the ways to compute errors, by the value of a histogram's fBinStatErrOpt and a profile's fErrorMode.
var (
	binErrorOptions     = map[int64]string{1: "poisson", 2: "poisson2"}
	profileErrorOptions = map[int64]string{1: "s", 2: "i", 3: "g"}
)

var errAxesMismatch = &UnsupportedError{"its axes do not match its bins"}

// readHistogram returns a TH1, TH2, TH3 or TProfile with the contents and statistics that ROOT gives for it.
func readHistogram(v wire.Value, axes int) (events.Column, error) {
	h := &th1.Histogram{
		Fills:      v.Get("fEntries").Float(),
		FlowInSums: optionalInt(v, "fStatOverflows") == considerOverflows,
		IsAverage:  hasBit(v, isAverageBit),
	}
	if err := readBins(v, axes, h); err != nil {
		return events.Column{}, err
	}
	for _, name := range th1.SumNames {
		if !v.Has("fTsum" + name) {
			break
		}
		h.Sums = append(h.Sums, v.Get("fTsum"+name).Float())
	}
	if v.Has("fNormFactor") {
		h.NormFactor = v.Get("fNormFactor").Float()
	}
	h.ErrorOption = binErrorOptions[optionalInt(v, "fBinStatErrOpt")]
	if h.Values != nil {
		h.ErrorOption = profileErrorOptions[optionalInt(v, "fErrorMode")]
	}
	if err := flushBuffer(v, h); err != nil {
		return events.Column{}, err
	}
	h.UpdateSums()
	return h.Column(), nil
}

// optionalInt returns 0 for a member that old versions of the class lack.
func optionalInt(v wire.Value, member string) int64 {
	if !v.Has(member) {
		return 0
	}
	return v.Get(member).Int()
}

func hasBit(v wire.Value, bit int64) bool { return optionalInt(v, "fBits")&bit != 0 }

// readBins gives a histogram its axes and arrays.
func readBins(v wire.Value, axes int, h *th1.Histogram) error {
	_, start, end := v.Get(contentsMember(v)).Numbers()
	cells := 1
	for _, name := range axisMembers[:axes] {
		bins := int(v.Get(name).Get("fNbins").Int())
		if bins < 1 || bins > (end-start)/cells-2 {
			return errAxesMismatch
		}
		cells *= bins + 2
		h.Axes = append(h.Axes, readAxis(v.Get(name), bins))
	}
	// array returns nil for a member that ROOT has not kept.
	array := func(member string) *events.Column {
		if !v.Has(member) {
			return nil
		}
		source, start, end := v.Get(member).Numbers()
		kind := source.Type.Kind
		if end-start < cells || !th1.IsCellKind(kind) {
			return nil
		}
		return th1.FromROOT(kind, source.Data[start*kind.Size():], th1.Shape(h.Axes))
	}
	if v.Has("fBinEntries") {
		h.Weights = array("fBinEntries")
		h.Squares = array("fBinSumw2")
		h.Values = array(contentsMember(v))
		h.ValueSquares = array("fSumw2")
		if h.Values == nil || h.ValueSquares == nil {
			return errAxesMismatch
		}
	} else {
		h.Weights = array(contentsMember(v))
		h.Squares = array("fSumw2")
	}
	if h.Weights == nil {
		return errAxesMismatch
	}
	return nil
}

// contentsMember returns the name of the TArray that a histogram derives from.
func contentsMember(v wire.Value) string {
	for _, f := range v.Type().Fields {
		if strings.HasPrefix(f.Name, "TArray") {
			return f.Name
		}
	}
	return "TArray"
}

func readAxis(v wire.Value, bins int) th1.Axis {
	axis := th1.Axis{
		Title:      v.Get("fTitle").Text(),
		Edges:      v.Get("fXbins").Floats(),
		Extendable: optionalInt(v, "fBits2")&canExtendBit != 0,
	}
	if len(axis.Edges) != bins+1 {
		axis.Edges = th1.EqualEdges(bins, v.Get("fXmin").Float(), v.Get("fXmax").Float())
	}
	if v.Has("fLabels") && !v.Get("fLabels").Deref().IsNull() {
		axis.Labels = readLabels(v.Get("fLabels").Deref(), bins)
	}
	if hasBit(v, axisRangeBit) {
		axis.Range = []int{int(optionalInt(v, "fFirst")), int(optionalInt(v, "fLast"))}
	}
	return axis
}

// readLabels returns a label for each bin. ROOT keeps those that are set, each with the number of its bin, from 1.
func readLabels(list wire.Value, bins int) []string {
	labels := make([]string, bins)
	for item := range list.Items() {
		label := item.Deref()
		if bin := label.Get("fUniqueID").Int(); 1 <= bin && bin <= int64(bins) {
			labels[bin-1] = label.Get("fString").Text()
		}
	}
	return labels
}

// flushBuffer adds the entries that were in no bin yet when the histogram was saved. ROOT's buffer starts with their
// number, which is negative once they are in the bins too.
func flushBuffer(v wire.Value, h *th1.Histogram) error {
	if !v.Has("fBuffer") || !(v.Get("fBuffer").Float() >= 1) {
		return nil
	}
	numbers := v.Get("fBuffer").Floats()
	buffer := &th1.Buffer{Capacity: (len(numbers) - 1) / h.EntrySize(), NoSquares: hasBit(v, notWeightsBit)}
	if numbers[0] > float64(buffer.Capacity) {
		return &UnsupportedError{"its buffer counts more entries than it holds"}
	}
	buffer.Entries = numbers[1:][:int(numbers[0])*h.EntrySize()]
	if h.Values != nil {
		coordinate := "f" + []string{"Y", "Z", "T"}[len(h.Axes)-1]
		least := v.Get(coordinate + "min").Float()
		most := v.Get(coordinate + "max").Float()
		if least != most {
			buffer.ValueRange = []float64{least, most}
		}
	}
	automatic := false
	special := hasBit(v, powerOfTwoBit)
	for _, name := range axisMembers[:len(h.Axes)] {
		axis := v.Get(name)
		automatic = automatic || axis.Get("fXmin").Float() >= axis.Get("fXmax").Float()
		special = special || hasBit(axis, integerAxisBit)
	}
	if automatic && special {
		return &UnsupportedError{"it was saved before ROOT chose its bins, which are to be whole numbers or powers of two"}
	}
	if err := h.Flush(buffer); err != nil {
		return &UnsupportedError{"its axes cannot grow to take the entries in its buffer: " + err.Error()}
	}
	return nil
}
