package rootio

import (
	"errors"
	"fmt"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// UnsupportedError says why an object, though of a known class, cannot be given as a value.
type UnsupportedError struct{ Reason string }

func (e *UnsupportedError) Error() string { return e.Reason }
func (e *UnsupportedError) Unwrap() error { return errors.ErrUnsupported }

// IsObject reports whether a key holds a histogram, a TParameter, a TNamed or a string. Of the keys of
// [File.Contents] and [AttachedObjects], it holds for all that are readable and are not trees.
func (f *File) IsObject(key *Key) bool {
	return key.Unreadable == "" && (key.read != nil || f.objectReader(key.Class) != nil || key.keepsAll && !f.IsTree(key))
}

type objectReader func(wire.Value) (events.Column, error)

func (f *File) objectReader(class string) objectReader {
	member := func(name string) objectReader {
		return func(v wire.Value) (events.Column, error) { return scalar(v.Get(name)) }
	}
	switch {
	case class == "TNamed":
		return member("fTitle")
	case class == "TObjString":
		return member("fString")
	case class == "string", class == "TString":
		return scalar
	case strings.HasPrefix(class, "TParameter<"):
		return member("fVal")
	case histogramAxes(class) > 0:
		return func(v wire.Value) (events.Column, error) { return readHistogram(v, histogramAxes(class)) }
	}
	return nil
}

// Object reads the object of a key for which IsObject holds. The error is an [UnsupportedError] if the file is sound.
// The caller owns the object's memory.
func (f *File) Object(key *Key) (*events.Object, error) {
	object, _, err := f.ObjectWithAttachments(key)
	return object, err
}

// ObjectWithAttachments also lists, as unreadable keys, the fits and other functions that a histogram carries.
// For a key of [File.Contents] there are none, since the histogram's value has them.
func (f *File) ObjectWithAttachments(key *Key) (*events.Object, []*Key, error) {
	object := &events.Object{Path: key.Path, Class: key.Class, Title: key.Title}
	var attached []*Key
	var err error
	switch {
	case key.read != nil:
		object.Value, err = key.read()
	case f.objectReader(key.Class) == nil:
		object.Value, err = f.readKept(key)
	default:
		attached, err = f.readPlain(key, object)
		if _, isUnsupported := errors.AsType[*UnsupportedError](err); isUnsupported && key.keepsAll {
			object.Value, err = f.readKept(key)
		}
	}
	if err != nil {
		return nil, nil, f.bytes.Wrap(fmt.Errorf("%s: %w", key, err))
	}
	return object, attached, nil
}

// readPlain gives an object the value of a histogram, parameter or text.
func (f *File) readPlain(key *Key, object *events.Object) (attached []*Key, err error) {
	v, err := f.decode(key)
	if err != nil {
		return nil, err
	}
	defer v.Release()
	// A key's copy of the title may be cut short.
	if v.Has("fTitle") {
		object.Title = v.Get("fTitle").Text()
	}
	object.Value, err = f.objectReader(key.Class)(v)
	switch {
	case v.Err() != nil:
		return nil, &UnsupportedError{v.Err().Error()}
	case err != nil:
		return nil, err
	case key.keepsAll:
		return nil, f.addFunctions(key, v, &object.Value)
	}
	return attachedList(v, key.Path, "fFunctions", "a histogram's fits and other functions"), nil
}

// scalar copies a number or string.
func scalar(v wire.Value) (events.Column, error) {
	if t := v.Type(); t != nil && t.Kind == schema.String {
		return textColumn(v.Text()), nil
	}
	source, start, end := v.Numbers()
	if end-start != 1 {
		return events.Column{}, &UnsupportedError{"its value is neither a number nor a string"}
	}
	value := events.NewColumn(source.Type)
	value.AppendRows(source, start, end)
	return value, nil
}

func textColumn(text string) events.Column {
	c := events.NewColumn(schema.Of(schema.String))
	c.AppendBytes([]byte(text))
	return c
}
