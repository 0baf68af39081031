package wire

import (
	"slices"
	"strings"
	"sync"
)

const ioFeatures = "ROOT::TIOFeatures"

// classIdentity is the version of a class, and the checksum of that version.
type classIdentity struct {
	version  int
	checksum uint32
}

// writtenVersions lists the classes that an [Instance] can have, as of ROOT 6.38.
// No file describes the classes of the streamer infos themselves, so those need no checksum.
var writtenVersions = map[string]classIdentity{
	"TObject": {1, 0x901bc02d}, "TNamed": {1, 0xdfb74a3c}, "TObjString": {1, 0x9c8e4800},
	"TAttLine": {2, 0x94074549}, "TAttFill": {2, 0xffd92a92}, "TAttMarker": {3, 0x291d8bec},

	"TTree": {20, 0x7264e07f}, "TBranch": {13, 0x10978aac}, "TBranchElement": {10, 0xe74f5e63}, ioFeatures: {1, 0x1aa12f10},
	"TLeaf": {2, 0x6d1e8152}, "TLeafO": {1, 0x02ae48d3}, "TLeafB": {1, 0x0f1e4b5e}, "TLeafS": {1, 0x150ceecf},
	"TLeafI": {1, 0x7e6aae19}, "TLeafL": {1, 0xde320862}, "TLeafG": {1, 0xeca71cb7}, "TLeafF": {1, 0x3add9d72},
	"TLeafD": {1, 0x118e8776}, "TLeafC": {1, 0xfbe3b2f3}, "TLeafF16": {2, 0xeb35f883}, "TLeafD32": {2, 0xe1dc6401},
	"TLeafElement": {1, 0xa04f8893}, "TBranchObject": {1, 0xa4720f49}, "TLeafObject": {4, 0x26ba7c4c},

	"TAttAxis": {4, 0x5c6fff3e}, "TAtt3D": {1, 0x0000757a}, "TAxis": {10, 0x5a496e70},
	"TH1": {8, 0x1c3740c4}, "TH2": {5, 0x0182347f}, "TH3": {6, 0x42d2445f},
	"TProfile": {7, 0x4bedee54}, "TProfile2D": {8, 0x36a142ac}, "TProfile3D": {8, 0xf60c6814},
	"TH1C": {3, 0x36f6e4ad}, "TH1S": {3, 0x8c4d9dcb}, "TH1I": {3, 0x627564f6},
	"TH1L": {0, 0xe7618979}, "TH1F": {3, 0xe2939644}, "TH1D": {3, 0xf9b1569f},
	"TH2C": {4, 0xbd0010fe}, "TH2S": {4, 0x1256ca1c}, "TH2I": {4, 0xe87e9147},
	"TH2L": {0, 0x9db41852}, "TH2F": {4, 0x689cc295}, "TH2D": {4, 0x7fba82f0},
	"TH3C": {4, 0xa1ff8d94}, "TH3S": {4, 0xf75646b2}, "TH3I": {4, 0xcd7e0ddd},
	"TH3L": {0, 0xaaaf7998}, "TH3F": {4, 0x4d9c3f2b}, "TH3D": {4, 0x64b9ff86},
	"TArrayC": {1, 0xae879936}, "TArrayS": {1, 0x035c9314}, "TArrayI": {1, 0xd9d571c7},
	"TArrayL64": {1, 0x18e70794}, "TArrayF": {1, 0x5a0bf6f1}, "TArrayD": {1, 0x7139ef34},

	"TStreamerInfo": {version: 9}, "TStreamerElement": {version: 4}, "TStreamerBase": {version: 3},
	"TStreamerBasicType": {version: 2}, "TStreamerBasicPointer": {version: 2}, "TStreamerString": {version: 2},
	"TStreamerObject": {version: 2}, "TStreamerObjectAny": {version: 2}, "TStreamerObjectPointer": {version: 2},
}

// histogramArrays gives the array that a histogram derives from, by the last letter of its class.
var histogramArrays = map[byte]string{
	'C': "TArrayC", 'S': "TArrayS", 'I': "TArrayI", 'L': "TArrayL64", 'F': "TArrayF", 'D': "TArrayD",
}

// HistogramArray returns the array that a class such as TH2F derives from.
func HistogramArray(class string) string { return histogramArrays[class[len(class)-1]] }

// onlyWritten returns the classes that are written, but that the reader expects a file to describe.
func onlyWritten() []builtinClass {
	profile := func(value string) string {
		sum := "fTsumw" + strings.ToLower(value)
		return "TArrayD fBinEntries; int fErrorMode; double f" + value + "min; double f" + value + "max; " +
			"double " + sum + "; double " + sum + "2; TArrayD fBinSumw2"
	}
	classes := []builtinClass{
		{name: ioFeatures, members: "unsigned char fIOBits"},
		{name: "TAtt3D"},
		{name: "TH3", bases: "TH1 TAtt3D", members: "double fTsumwy; double fTsumwy2; double fTsumwxy; " +
			"double fTsumwz; double fTsumwz2; double fTsumwxz; double fTsumwyz"},
		{name: "TProfile", bases: "TH1D", members: profile("Y")},
		{name: "TProfile2D", bases: "TH2D", members: profile("Z")},
		{name: "TProfile3D", bases: "TH3D", members: profile("T")},
	}
	for _, base := range []string{"TH1", "TH2", "TH3"} {
		for letter, array := range histogramArrays {
			classes = append(classes, builtinClass{name: base + string(letter), bases: base + " " + array})
		}
	}
	return classes
}

// writtenClasses has the description of each class in writtenVersions, apart from the arrays.
var writtenClasses = sync.OnceValue(func() map[string]*Streamer {
	classes := map[string]*Streamer{}
	for _, b := range slices.Concat(builtinClasses, onlyWritten()) {
		id, isWritten := writtenVersions[b.name]
		if isWritten && (b.newest == 0 || b.oldest <= id.version && id.version <= b.newest) {
			s := b.streamer()
			s.Version = id.version
			s.Checksum = id.checksum
			classes[b.name] = s
		}
	}
	return classes
})

// describe returns the TStreamerInfo of a class in writtenClasses.
func describe(s *Streamer) *Instance {
	elements := &Instance{Class: "TObjArray"}
	for i := range s.Elements {
		elements.Items = append(elements.Items, describeElement(s, &s.Elements[i]))
	}
	return &Instance{Class: "TStreamerInfo", Members: Members{
		"fName": s.Name, "fCheckSum": int64(s.Checksum), "fClassVersion": s.Version, "fElements": elements,
	}}
}

func describeElement(s *Streamer, e *Element) *Instance {
	m := Members{"fName": e.Name, "fType": e.Code, "fTypeName": e.TypeName}
	class := "TStreamerBasicType"
	switch {
	case e.IsBase:
		class = "TStreamerBase"
		base := writtenVersions[e.Name]
		m["fTypeName"] = "BASE"
		m["fBaseVersion"] = base.version
		m["fMaxIndex"] = []int64{0, int64(base.checksum)}
	case e.Counter != "":
		class = "TStreamerBasicPointer"
		m["fTitle"] = "[" + e.Counter + "]"
		m["fTypeName"] = e.TypeName + "*"
		m["fCountVersion"] = s.Version
		m["fCountName"] = e.Counter
		m["fCountClass"] = s.Name
	case isNumberCode(e.Code):
		m["fSize"] = numberKinds[e.Code].Size()
		if e.TypeName == "unsigned" {
			m["fTypeName"] = "unsigned int"
		}
		if slices.ContainsFunc(s.Elements, func(array Element) bool { return array.Counter == e.Name }) {
			m["fType"] = codeCounter
		}
	case e.TypeName == "TString":
		class = "TStreamerString"
		m["fType"] = codeTString
	case e.Code == codeAnyInPlace:
		class = "TStreamerObjectPointer"
		m["fType"] = codeObjectInPlace
		m["fTitle"] = "->"
		m["fTypeName"] = e.TypeName + "*"
	case e.Code == codeAnyPointer:
		class = "TStreamerObjectPointer"
		m["fType"] = codeObjectPointer
	case arrayCodes[e.TypeName] != 0, e.TypeName == ioFeatures:
		class = "TStreamerObjectAny"
	default:
		class = "TStreamerObject"
		m["fType"] = codeObject
	}
	return &Instance{Class: class, Members: m}
}
