package wire

import (
	"cmp"
	"encoding/binary"
	"math"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/codec/simd"
	"example.org/root2h5/schema"
)

// Instance is an object of one of ROOT's own classes, such as a TTree or a histogram, that is to be written.
type Instance struct {
	Class string
	// Members has the values of the members by name, with those of the base classes. A base that is a TArray is a
	// member that is named after its class. A member that is left out is written as zero, empty or null.
	Members Members
	// Items are those of a TList or TObjArray.
	Items []*Instance

	// version, if not 0, is written in place of the class's own.
	version int
	// encoded, if not nil, is the whole object as it is to be written.
	encoded []byte
	// decoded, if not null, is the whole object as it was read.
	decoded Value
}

// Members are the values of an [Instance]. A number is a bool, int, int64 or float64. An array is an []int64, a
// []float64, or an *events.Column of the array's own type. A text is a string, and an object an *Instance.
type Members map[string]any

// Encode returns an object as the record of a key of keyLen bytes. An instance that several pointers lead to is
// written once. The catalog is asked only for classes that the writer does not know.
func Encode(catalog *Catalog, o *Instance, keyLen int) ([]byte, error) {
	w := &instanceWriter{catalog: catalog, written: map[*Instance]uint32{}}
	w.origin = -keyLen
	w.graph.begin(nil, 0)
	w.object(o.Class, o)
	return w.buf, w.err
}

type instanceWriter struct {
	writer
	catalog *Catalog
	// written has the tag that refers to each object that has been written behind a pointer.
	written map[*Instance]uint32
}

// object writes an instance as a class, which is its own or one of its bases.
func (w *instanceWriter) object(class string, o *Instance) {
	const isAliveOnHeap = 0x03000000
	switch {
	case o.encoded != nil:
		w.bytes(o.encoded)
	case !o.decoded.IsNull():
		list, err := o.decoded.Excerpt(len(w.buf) - w.origin)
		w.err = cmp.Or(w.err, err)
		w.bytes(list)
	case class == "TObject":
		w.tobject(uint32(integer(o.Members["fUniqueID"])), uint32(integer(o.Members["fBits"]))|isAliveOnHeap, 0)
	case collectionKinds[class] != 0:
		w.collection(collectionKinds[class], o)
	case class == "TString", isString(class), arrayCodes[class] != 0:
		w.member(&Element{TypeName: class}, o.Members[class])
	default:
		w.described(class, o)
	}
}

func (w *instanceWriter) described(class string, o *Instance) {
	s := cmp.Or(writtenClasses()[class], w.catalog.Find(class, 0, 0))
	if s == nil {
		w.failf("no input describes %s", class)
		return
	}
	version := s.Version
	if class == o.Class {
		version = cmp.Or(o.version, version)
	}
	start := w.open()
	if class == ioFeatures { // it has no ClassDef
		w.u16(0)
		w.u32(s.Checksum)
	} else {
		w.u16(uint16(version))
	}
	for i := range s.Elements {
		e := &s.Elements[i]
		if e.IsBase {
			w.object(e.Name, o)
		} else {
			w.member(e, o.Members[e.Name])
		}
	}
	w.close(start)
}

func (w *instanceWriter) member(e *Element, value any) {
	class := e.Class()
	object, _ := value.(*Instance)
	switch {
	case class == "TString", isString(class):
		text, _ := value.(string)
		w.text([]byte(text))
	case arrayCodes[class] != 0:
		w.count(arrayLen(value))
		w.array(arrayCodes[class], value)
	case isNumberCode(e.Code):
		w.number(e.Code, value)
	case isNumberCode(e.Code - fixedArray):
		w.array(e.Code-fixedArray, value)
		clear(w.grow((e.length() - arrayLen(value)) * numberKinds[e.Code-fixedArray].Size()))
	case isNumberCode(e.Code - countedArray):
		w.u8(uint8(min(1, arrayLen(value))))
		w.array(e.Code-countedArray, value)
	case e.IsObject():
		w.object(class, cmp.Or(object, &Instance{Class: class}))
	default:
		w.pointer(object)
	}
}

func (w *instanceWriter) pointer(o *Instance) {
	tag, isWritten := w.written[o]
	if o == nil || isWritten {
		w.u32(tag)
		return
	}
	w.written[o] = w.tag()
	start := w.open()
	w.classTag(o.Class)
	w.object(o.Class, o)
	w.close(start)
}

func (w *instanceWriter) collection(kind collectionKind, o *Instance) {
	const arrayVersion, listVersion = 3, 5
	version := uint16(arrayVersion)
	if kind == listCollection {
		version = listVersion
	}
	name, _ := o.Members["fName"].(string)
	start := w.collectionHead(version, 0, []byte(name))
	w.count(len(o.Items))
	if kind == arrayCollection {
		w.u32(0) // the lower bound
	}
	for _, item := range o.Items {
		w.pointer(item)
		if kind == listCollection {
			w.text(nil) // the item's option
		}
	}
	w.close(start)
}

func (w *instanceWriter) number(code int, value any) {
	x, isFloat := value.(float64)
	if !isFloat {
		x = float64(integer(value))
	}
	switch kind := numberKinds[code]; {
	case code == codeFloat16: // only the unused limits of a leaf have this type
		clear(w.grow(3))
	case code == codeDouble32, kind == schema.Float32:
		w.u32(math.Float32bits(float32(x)))
	case kind == schema.Float64:
		w.buf = binary.BigEndian.AppendUint64(w.buf, math.Float64bits(x))
	default:
		var bits [8]byte
		binary.BigEndian.PutUint64(bits[:], uint64(integer(value)))
		w.bytes(bits[8-kind.Size():])
	}
}

func (w *instanceWriter) array(code int, value any) {
	switch numbers := value.(type) {
	case []int64:
		for _, n := range numbers {
			w.number(code, n)
		}
	case []float64:
		for _, x := range numbers {
			w.number(code, x)
		}
	case *events.Column:
		simd.Swap(w.grow(len(numbers.Data)), numbers.Data, numbers.Type.Kind.Size())
	}
}

func arrayLen(value any) int {
	switch numbers := value.(type) {
	case []int64:
		return len(numbers)
	case []float64:
		return len(numbers)
	case *events.Column:
		return len(numbers.Data) / numbers.Type.Kind.Size()
	}
	return 0
}

func integer(value any) int64 {
	switch n := value.(type) {
	case bool:
		if n {
			return 1
		}
	case int:
		return int64(n)
	case int64:
		return n
	case float64:
		return int64(n)
	}
	return 0
}

// MovableList returns the TList in a key's record as an instance that can be a member of another. It is nil if the list
// cannot be decoded whole, since references inside opaque bytes would no longer hold.
func MovableList(catalog *Catalog, record []byte, keyLen int) *Instance {
	v, err := Decode(catalog, "TList", record, keyLen)
	if err != nil || v.HasOpaque() {
		return nil
	}
	v.class = "" // it is none of the lists that its items may point to
	if _, err := v.Excerpt(keyLen); err != nil {
		return nil
	}
	return &Instance{Class: "TList", decoded: v}
}
