package rootio

import (
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/kept"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// maxRecordParts is the most members, at any depth, that an object is stored with. Each becomes a dataset or a group.
const maxRecordParts = 2000

// streamed returns an object as ROOT streams it, and the length of the key that its references count from.
func (f *File) streamed(key *Key) (bytes []byte, keyLen int, err error) {
	if key.collection == nil {
		bytes, err = f.record(key)
		return bytes, key.keyLen, err
	}
	v, err := f.decodeItem(key)
	if err != nil {
		return nil, 0, err
	}
	bytes, err = v.Excerpt(key.usualLength())
	return bytes, key.usualLength(), err
}

// readKept returns an object of any class: its bytes, and whatever members can be decoded from them.
func (f *File) readKept(key *Key) (events.Column, error) {
	bytes, keyLen, err := f.streamed(key)
	if err != nil {
		return events.Column{}, err
	}
	catalog, err := f.catalog()
	if err != nil {
		return events.Column{}, err
	}
	members := f.decodeMembers(catalog, key.Class, bytes, keyLen)
	value := kept.New(members.Type.Class, bytes, keyLen)
	for i, field := range members.Type.Fields {
		kept.Add(&value, field.Name, members.Children[i])
	}
	return value, nil
}

// decodeMembers returns a record, which has no members if the class is not written as the file describes it.
func (f *File) decodeMembers(catalog *wire.Catalog, class string, bytes []byte, keyLen int) events.Column {
	none := kept.Record("")
	// A workspace is a program, and its members mean nothing without RooFit.
	if catalog.Derives(class, "RooWorkspace") {
		return none
	}
	v, err := f.plans().Decode(catalog, class, bytes, keyLen)
	if err != nil || v.Type().Kind == schema.Opaque {
		return none
	}
	if read := typedReader(catalog, class); read != nil {
		part := v.Borrow()
		members, err := read(part)
		if err == nil && part.Err() == nil {
			v.Release()
			return members
		}
	}
	whole := v.Whole()
	parts := 0
	for range whole.Type.All() {
		parts++
	}
	isOwn := func(f schema.Field) bool { return kept.IsOwnMember(f.Name) }
	if parts > maxRecordParts || !isValid(whole.Type) || slices.ContainsFunc(whole.Type.Fields, isOwn) {
		return none
	}
	if whole.Type.Kind != schema.Record {
		kept.Add(&none, "value", whole)
		return none
	}
	// The class of a record says how it is merged, so a file must not choose it.
	whole.Type = schema.RecordOf("", whole.Type.Fields...)
	return whole
}

// typedReader returns the reader of a class that has members under plain names, or nil.
func typedReader(catalog *wire.Catalog, class string) objectReader {
	switch summedClass(class) {
	case kept.EfficiencyClass:
		return readEfficiency
	case kept.DenseClass:
		return readDense
	case kept.SparseClass:
		return readSparse
	case kept.PolygonClass:
		return readPolygons
	}
	switch {
	case strings.HasPrefix(class, "TGraph") && (catalog.Derives(class, "TGraph") || catalog.Derives(class, "TGraph2D")),
		class == "RooHist", class == "RooCurve":
		return readGraph
	case strings.HasPrefix(class, "TVectorT<"):
		return readVector
	case strings.HasPrefix(class, "TMatrixT<"), strings.HasPrefix(class, "TMatrixTSym<"):
		return readMatrix
	}
	return nil
}

// summedClass returns the class of the record for a C++ class that is summed but is no plain histogram, or nothing.
func summedClass(class string) string {
	switch {
	case class == "TEfficiency":
		return kept.EfficiencyClass
	case strings.HasPrefix(class, "THnT<"):
		return kept.DenseClass
	case strings.HasPrefix(class, "THnSparseT<"):
		return kept.SparseClass
	case class == "TH2Poly":
		return kept.PolygonClass
	}
	return ""
}

// IsSummed reports whether the objects of a class are summed over inputs: histograms of any kind, and efficiencies.
func IsSummed(class string) bool { return histogramAxes(class) > 0 || summedClass(class) != "" }

// wholeOf returns a key for the bytes of an object whose parts are converted, but cannot be shown to hold all of it.
func (f *File) wholeOf(owner *Key, path []string) *Key {
	key := &Key{Path: path, Class: owner.Class, Title: owner.Title}
	key.size = owner.size
	key.read = func() (events.Column, error) {
		bytes, keyLen, err := f.streamed(owner)
		return kept.New("", bytes, keyLen), err
	}
	return key
}

// addFunctions gives a plain histogram its fits and other functions, if it has any.
func (f *File) addFunctions(key *Key, v wire.Value, histogram *events.Column) error {
	if len(listed(v, "fFunctions")) == 0 && v.Err() == nil {
		return nil
	}
	list := Key{Class: "TList", name: "fFunctions"}
	bytes, err := listOf(v, "fFunctions").Excerpt(list.usualLength())
	if err == nil {
		kept.Add(histogram, kept.Functions, kept.New("", bytes, list.usualLength()))
	}
	// A collection with opaque parts is kept whole itself.
	if err == nil && (key.collection != nil || !v.HasOpaque(selfContained...)) {
		return nil
	}
	whole, err := f.wholeOf(key, nil).read()
	kept.Add(histogram, kept.Whole, whole)
	return err
}
