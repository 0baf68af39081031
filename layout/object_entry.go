package layout

import (
	"encoding/json"
	"errors"
	"fmt"

	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// objectEntry is the catalog's entry for a histogram, parameter or text. A file may have very many, so it is small.
type objectEntry struct {
	// link is the absolute path of the object's group or dataset.
	link string
	// path is the object's path in the source.
	path         []string
	class, title string
	valueType    *valueType
	checksum     uint32
	// textBytes is the size of all its strings, bytes and lists, which the type does not tell.
	textBytes int64
}

// attrs returns the attributes that an object has and its members lack.
func (e *objectEntry) attrs() []attribute {
	return []attribute{{classAttr, attrText(e.class)}, {titleAttr, attrText(e.title)}}
}

// valueType is the type of one or more objects. It is kept as the catalog's JSON, which is smaller than a schema.Type.
type valueType struct {
	encoded string
	// numberBytes is the size of all the numbers in a value.
	numberBytes int64
}

func (v *valueType) decode() (*schema.Type, error) {
	var encoded *schema.Type
	if err := json.Unmarshal([]byte(v.encoded), &encoded); err != nil {
		return nil, err
	}
	described, err := columnar.DecodeSchema(&schema.Tree{Path: []string{""}, Products: []schema.Product{{Type: encoded}}})
	if err != nil {
		return nil, err
	}
	return described.Products[0].Type, nil
}

// valueTypes lets objects of one type share it. Its keys are the encoded types.
type valueTypes map[string]*valueType

// of returns the shared form of a type.
func (known valueTypes) of(t *schema.Type) (*valueType, error) {
	described := columnar.EncodeSchema(&schema.Tree{Products: []schema.Product{{Type: t}}})
	encoded, err := json.Marshal(described.Products[0].Type)
	if err != nil {
		return nil, err
	}
	return known.ofEncoded(encoded)
}

// ofEncoded returns the shared form of a type that is given as JSON, if it is valid.
func (known valueTypes) ofEncoded(encoded []byte) (*valueType, error) {
	if v, ok := known[string(encoded)]; ok {
		return v, nil
	}
	v := &valueType{encoded: string(encoded)}
	t, err := v.decode()
	if err != nil {
		return nil, err
	}
	for _, part := range t.All() {
		if part.Kind.IsNumber() {
			v.numberBytes += int64(part.Width())
		}
	}
	known[v.encoded] = v
	return v, nil
}

// encodedObject is an objectEntry as the catalog has it. The schema is that of a tree with the object's path,
// and with one product that has its title, class and type.
type encodedObject struct {
	Link   string `json:"link"`
	Schema struct {
		Path     []string       `json:"path"`
		Entries  int64          `json:"entries"`
		Products []encodedValue `json:"products"`
	} `json:"schema"`
	Checksum  uint32 `json:"crc32c"`
	TextBytes int64  `json:"text_bytes,omitempty"`
}

type encodedValue struct {
	Name    string          `json:"name"`
	Title   string          `json:"title,omitempty"`
	Class   string          `json:"class,omitempty"`
	Type    json.RawMessage `json:"type"`
	Entries int64           `json:"entries"`
}

func (e *objectEntry) encode() encodedObject {
	encoded := encodedObject{Link: e.link, Checksum: e.checksum, TextBytes: e.textBytes}
	for _, name := range e.path {
		encoded.Schema.Path = append(encoded.Schema.Path, columnar.EncodeText(name))
	}
	encoded.Schema.Products = []encodedValue{
		{Title: columnar.EncodeText(e.title), Class: columnar.EncodeText(e.class), Type: json.RawMessage(e.valueType.encoded)},
	}
	return encoded
}

func (o *encodedObject) decode(known valueTypes) (objectEntry, error) {
	if len(o.Schema.Products) != 1 {
		return objectEntry{}, errors.New("an object has one value")
	}
	if o.TextBytes < 0 {
		return objectEntry{}, fmt.Errorf("%d bytes of text", o.TextBytes)
	}
	value := o.Schema.Products[0]
	// The type is decoded on its own, once for all the objects that share it.
	texts, err := columnar.DecodeSchema(&schema.Tree{
		Path: o.Schema.Path, Products: []schema.Product{{Title: value.Title, Class: value.Class, Type: schema.Of(schema.Bool)}},
	})
	if err != nil {
		return objectEntry{}, err
	}
	p := texts.Products[0]
	entry := objectEntry{link: o.Link, path: texts.Path, class: p.Class, title: p.Title, checksum: o.Checksum, textBytes: o.TextBytes}
	entry.valueType, err = known.ofEncoded(value.Type)
	return entry, err
}
