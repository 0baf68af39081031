package events

// Object is a value that sits beside the trees, such as a histogram, a parameter, a text or a graph.
type Object struct {
	// Path is the object's directories and then its name.
	Path []string
	// Class is the C++ type.
	Class, Title string
	// Value has one row, of any type.
	Value Column
}

// The classes of the records that make a histogram. A histogram's first members are binning, weights and isdensity,
// and an axis's are binedges and closedleft, as LEGEND's LH5 convention has them. Any others are additions.
const (
	HistogramClass = "histogram"
	AxisClass      = "histogram axis"
)

// Members of a histogram that include the flow bins. The Profile members have a profile's weights, and the
// weighted sums of its values and of their squares.
const (
	HistogramWithFlow = "weights_with_flow"
	HistogramSquares  = "sumw2_with_flow"
	ProfileWeights    = "sumw_with_flow"
	ProfileValues     = "sumwy_with_flow"
	ProfileSquares    = "sumwy2_with_flow"
)
