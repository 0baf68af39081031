package hdf5io

import (
	"bytes"
	"slices"
)

// StringArray is strings in two or more dimensions, as the value of an attribute or a dataset.
type StringArray struct {
	Shape   []int64
	Strings []string // the last axis varying fastest
}

// How a fixed-length string marks its end, as the file numbers the ways.
const (
	endsAtNUL        = 0
	paddedWithNULs   = 1
	paddedWithSpaces = 2
)

// textValue decodes strings of either kind as a string, a slice or a StringArray.
func (f *File) textValue(a Array) (any, error) {
	if a.Type == VarString && len(a.Shape) == 0 {
		return f.readString(decodeHeapRef(a.Data))
	}
	texts, err := f.texts(a)
	switch {
	case err != nil:
		return nil, err
	case len(a.Shape) == 0:
		return texts[0], nil
	case len(a.Shape) == 1:
		return texts, nil
	}
	return StringArray{a.Shape, texts}, nil
}

func (f *File) texts(a Array) ([]string, error) {
	texts := make([]string, 0, len(a.Data)/a.Type.size)
	if a.Type != VarString {
		for element := range slices.Chunk(a.Data, a.Type.size) {
			texts = append(texts, string(unpad(element, a.Type.padding)))
		}
		return texts, nil
	}
	data, ends, err := f.appendElements(nil, nil, a.Data)
	all := string(data)
	start := int64(0)
	for _, end := range ends {
		texts = append(texts, all[start:end])
		start = end
	}
	return texts, err
}

func unpad(element []byte, padding uint8) []byte {
	switch padding {
	case paddedWithNULs:
		return bytes.TrimRight(element, "\x00")
	case paddedWithSpaces:
		return bytes.TrimRight(element, " ")
	}
	text, _, _ := bytes.Cut(element, []byte{0})
	return text
}
