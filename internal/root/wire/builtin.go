package wire

import (
	"strconv"
	"strings"
	"sync"
)

// builtinClass describes one of ROOT's own classes, for versions from oldest to newest. Members are written as in C++;
// an array's length is a number or the name of its counter, and "->" marks a pointer that is written in place.
type builtinClass struct {
	name           string
	oldest, newest int
	bases, members string
}

const (
	elementHead = "int fType; int fSize; int fArrayLength; int fArrayDim; "
	counterInfo = "int fCountVersion; TString fCountName; TString fCountClass"
	attributes  = "TNamed TAttLine TAttFill TAttMarker"

	treeHead = "Long64_t fEntries; Long64_t fTotBytes; Long64_t fZipBytes; Long64_t fSavedBytes; "
	treeMid  = "double fWeight; int fTimerInterval; int fScanField; int fUpdate; "
	treeMax  = "Long64_t fMaxEntries; Long64_t fMaxEntryLoop; Long64_t fMaxVirtualSize; Long64_t fAutoSave; "
	treeTail = "TObjArray fBranches; TObjArray fLeaves; TList* fAliases; TArrayD fIndexValues; TArrayI fIndex; " +
		"TVirtualIndex* fTreeIndex; TList* fFriends; TList* fUserInfo; TBranchRef* fBranchRef"
	treeClustered = treeHead + "Long64_t fFlushedBytes; " + treeMid + "int fDefaultEntryOffsetLen; int fNClusterRange; " +
		treeMax + "Long64_t fAutoFlush; Long64_t fEstimate; " +
		"Long64_t fClusterRangeEnd[fNClusterRange]; Long64_t fClusterSize[fNClusterRange]; "

	branchHead = "int fCompress; int fBasketSize; int fEntryOffsetLen; int fWriteBasket; Long64_t fEntryNumber; "
	branchMid  = "int fOffset; int fMaxBaskets; int fSplitLevel; Long64_t fEntries; "
	branchTail = "Long64_t fTotBytes; Long64_t fZipBytes; TObjArray fBranches; TObjArray fLeaves; TObjArray fBaskets; " +
		"int fBasketBytes[fMaxBaskets]; Long64_t fBasketEntry[fMaxBaskets]; Long64_t fBasketSeek[fMaxBaskets]; " +
		"TString fFileName"
	branchClass = "TString fClassName; TString fParentName; TString fClonesName; unsigned fCheckSum; "
	branchRole  = "int fID; int fType; int fStreamerType; int fMaximum; " +
		"TBranchElement* fBranchCount; TBranchElement* fBranchCount2"

	histogramHead = "int fNcells; TAxis fXaxis; TAxis fYaxis; TAxis fZaxis; short fBarOffset; short fBarWidth; " +
		"double fEntries; double fTsumw; double fTsumw2; double fTsumwx; double fTsumwx2; double fMaximum; " +
		"double fMinimum; double fNormFactor; TArrayD fContour; TArrayD fSumw2; TString fOption; TList-> fFunctions; " +
		"int fBufferSize; double fBuffer[fBufferSize]"
	axisHead = "int fNbins; double fXmin; double fXmax; TArrayD fXbins; int fFirst; int fLast; " +
		"unsigned short fBits2; bool fTimeDisplay; TString fTimeFormat; THashList* fLabels"
)

// builtinClasses are those needed to read the streamer infos themselves, and those that some writers leave out.
var builtinClasses = []builtinClass{
	{"TObject", 1, 1, "", "unsigned fUniqueID; unsigned fBits"},
	{"TNamed", 1, 1, "TObject", "TString fName; TString fTitle"},
	{"TObjString", 1, 1, "TObject", "TString fString"},
	{"TDatime", 1, 1, "", "unsigned fDatime"},
	{"TBits", 1, 1, "TObject", "unsigned fNbits; unsigned fNbytes; unsigned char fAllBits[fNbytes]"},
	{"TVector2", 3, 3, "TObject", "double fX; double fY"},
	{"TVector3", 3, 3, "TObject", "double fX; double fY; double fZ"},
	{"TLorentzVector", 4, 4, "TObject", "TVector3 fP; double fE"},

	{"TStreamerInfo", 1, 99, "TNamed", "unsigned fCheckSum; int fClassVersion; TObjArray* fElements"},
	{"TStreamerElement", 4, 99, "TNamed", elementHead + "int fMaxIndex[5]; TString fTypeName"},
	{"TStreamerElement", 3, 3, "TNamed", elementHead + "int fMaxIndex[5]; TString fTypeName; double fRange[3]"},
	{"TStreamerElement", 2, 2, "TNamed", elementHead + "int fMaxIndex[5]; TString fTypeName"},
	{"TStreamerElement", 1, 1, "TNamed", elementHead + "TArrayI fMaxIndex; TString fTypeName"},
	{"TStreamerBase", 3, 99, "TStreamerElement", "int fBaseVersion"},
	{"TStreamerBase", 1, 2, "TStreamerElement", ""},
	{"TStreamerBasicPointer", 1, 99, "TStreamerElement", counterInfo},
	{"TStreamerLoop", 1, 99, "TStreamerElement", counterInfo},
	{"TStreamerSTL", 1, 99, "TStreamerElement", "int fSTLtype; int fCtype"},
	{"TStreamerSTLstring", 1, 99, "TStreamerSTL", ""},
	{"TStreamerBasicType", 1, 99, "TStreamerElement", ""},
	{"TStreamerObject", 1, 99, "TStreamerElement", ""},
	{"TStreamerObjectAny", 1, 99, "TStreamerElement", ""},
	{"TStreamerObjectPointer", 1, 99, "TStreamerElement", ""},
	{"TStreamerObjectAnyPointer", 1, 99, "TStreamerElement", ""},
	{"TStreamerString", 1, 99, "TStreamerElement", ""},

	{"TAttLine", 1, 2, "", "short fLineColor; short fLineStyle; short fLineWidth"},
	{"TAttFill", 1, 2, "", "short fFillColor; short fFillStyle"},
	{"TAttMarker", 1, 3, "", "short fMarkerColor; short fMarkerStyle; float fMarkerSize"},
	{"TTree", 20, 20, attributes, treeClustered + "ROOT::TIOFeatures fIOFeatures; " + treeTail},
	{"TTree", 19, 19, attributes, treeClustered + treeTail},
	{"TTree", 18, 18, attributes, treeHead + "Long64_t fFlushedBytes; " + treeMid + "int fDefaultEntryOffsetLen; " +
		treeMax + "Long64_t fAutoFlush; Long64_t fEstimate; " + treeTail},
	{"TTree", 16, 16, attributes, treeHead + treeMid + treeMax + "Long64_t fEstimate; " + treeTail},
	{"TNtuple", 2, 2, "TTree", "int fNvar"},
	{"TNtupleD", 1, 1, "TTree", "int fNvar"},
	{"TBranch", 13, 13, "TNamed TAttFill",
		branchHead + "ROOT::TIOFeatures fIOFeatures; " + branchMid + "Long64_t fFirstEntry; " + branchTail},
	{"TBranch", 11, 12, "TNamed TAttFill", branchHead + branchMid + "Long64_t fFirstEntry; " + branchTail},
	{"TBranch", 10, 10, "TNamed TAttFill", branchHead + branchMid + branchTail},
	{"TBranchElement", 10, 10, "TBranch", branchClass + "short fClassVersion; " + branchRole},
	{"TBranchElement", 8, 9, "TBranch", branchClass + "int fClassVersion; " + branchRole},
	{"TBranchObject", 1, 1, "TBranch", "TString fClassName"},
	{"TBranchClones", 1, 2, "TNamed", "int fCompress; int fBasketSize; int fEntryOffsetLen; int fMaxBaskets; " +
		"int fWriteBasket; Long64_t fEntryNumber; Long64_t fEntries; Long64_t fTotBytes; Long64_t fZipBytes; " +
		"int fOffset; TBranch* fBranchCount; TString fClassName; TObjArray fBranches"},
	{"TLeaf", 2, 2, "TNamed", "int fLen; int fLenType; int fOffset; bool fIsRange; bool fIsUnsigned; TLeaf* fLeafCount"},
	{"TLeafO", 1, 1, "TLeaf", "bool fMinimum; bool fMaximum"},
	{"TLeafB", 1, 1, "TLeaf", "char fMinimum; char fMaximum"},
	{"TLeafS", 1, 1, "TLeaf", "short fMinimum; short fMaximum"},
	{"TLeafI", 1, 1, "TLeaf", "int fMinimum; int fMaximum"},
	{"TLeafC", 1, 1, "TLeaf", "int fMinimum; int fMaximum"},
	{"TLeafL", 1, 1, "TLeaf", "Long64_t fMinimum; Long64_t fMaximum"},
	{"TLeafG", 1, 1, "TLeaf", "long fMinimum; long fMaximum"},
	{"TLeafF", 1, 1, "TLeaf", "float fMinimum; float fMaximum"},
	{"TLeafD", 1, 1, "TLeaf", "double fMinimum; double fMaximum"},
	{"TLeafF16", 1, 2, "TLeaf", "Float16_t fMinimum; Float16_t fMaximum"},
	{"TLeafD32", 1, 2, "TLeaf", "Double32_t fMinimum; Double32_t fMaximum"},
	{"TLeafElement", 1, 1, "TLeaf", "int fID; int fType"},
	{"TLeafObject", 4, 4, "TLeaf", "bool fVirtual"},

	{"TAttAxis", 4, 4, "", "int fNdivisions; short fAxisColor; short fLabelColor; short fLabelFont; " +
		"float fLabelOffset; float fLabelSize; float fTickLength; float fTitleOffset; float fTitleSize; " +
		"short fTitleColor; short fTitleFont"},
	{"TAxis", 10, 10, "TNamed TAttAxis", axisHead + "; TList* fModLabs"},
	{"TAxis", 9, 9, "TNamed TAttAxis", axisHead},
	{"TH1", 8, 8, attributes, histogramHead + "; int fBinStatErrOpt; int fStatOverflows"},
	{"TH1", 7, 7, attributes, histogramHead + "; int fBinStatErrOpt"},
	{"TH1", 5, 6, attributes, histogramHead},
	{"TH1I", 1, 3, "TH1 TArrayI", ""},
	{"TH1F", 1, 3, "TH1 TArrayF", ""},
	{"TH1D", 1, 3, "TH1 TArrayD", ""},
	{"TH2", 3, 5, "TH1", "double fScalefactor; double fTsumwy; double fTsumwy2; double fTsumwxy"},
	{"TH2F", 3, 4, "TH2 TArrayF", ""},
	{"TH2D", 3, 4, "TH2 TArrayD", ""},
}

// overridesFile are the classes whose streamer does not follow the description that files give of them.
var overridesFile = map[string]bool{"TBasket": true, "TBranchClones": true, "TDatime": true}

var builtins = sync.OnceValue(func() map[string][]*Streamer {
	classes := map[string][]*Streamer{}
	for _, b := range builtinClasses {
		classes[b.name] = append(classes[b.name], b.streamer())
	}
	return classes
})

func (b builtinClass) streamer() *Streamer {
	s := &Streamer{Name: b.name, Version: b.newest, oldest: b.oldest}
	for base := range strings.FieldsSeq(b.bases) {
		s.Elements = append(s.Elements, Element{Name: base, IsBase: true, Code: baseCodes[base]})
	}
	for declaration := range strings.SplitSeq(b.members, "; ") {
		if declaration != "" {
			s.Elements = append(s.Elements, parseDeclaration(declaration))
		}
	}
	return s
}

var baseCodes = map[string]int{"TObject": codeTObject, "TNamed": codeTNamed}

func parseDeclaration(declaration string) Element {
	space := strings.LastIndexByte(declaration, ' ')
	typeName, inPlace := strings.CutSuffix(declaration[:space], "->")
	name, length, isArray := strings.Cut(strings.TrimSuffix(declaration[space+1:], "]"), "[")
	e := new(Catalog).declare(typeName, name)
	switch n, err := strconv.Atoi(length); {
	case name == "fBits":
		e.Code = codeBits
	case inPlace:
		e.Code = codeAnyInPlace
	case isArray && err == nil:
		e.Code += fixedArray
		e.Dims = []int{n}
	case isArray:
		e.Code += countedArray
		e.Counter = length
	}
	return e
}
