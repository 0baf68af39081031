package rntuple

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// parseCatalog reads the streamer infos of the extra type information: a TList as it is written behind a pointer.
func parseCatalog(streamerInfos string) (*wire.Catalog, error) {
	const byteCountSize, classTag = 4, "\xff\xff\xff\xffTList\x00"
	if streamerInfos == "" {
		return wire.NewCatalog(), nil
	}
	list, ok := strings.CutPrefix(streamerInfos[min(byteCountSize, len(streamerInfos)):], classTag)
	if !ok {
		return nil, errors.New("they are not a TList")
	}
	return wire.ParseCatalog([]byte(list), byteCountSize+len(classTag))
}

var (
	asLongLong = legacySpelling("long long")
	asLong     = legacySpelling("long")
)

func legacySpelling(int64Name string) *strings.Replacer {
	return strings.NewReplacer(
		"std::int8_t", "signed char", "std::int16_t", "short", "std::int32_t", "int", "std::int64_t", int64Name,
		"std::uint8_t", "unsigned char", "std::uint16_t", "unsigned short", "std::uint32_t", "unsigned int",
		"std::uint64_t", "unsigned "+int64Name, "std::", "", ">>>", "> > >", ">>", "> >")
}

// legacyName returns a type's name as streamer infos spell it, which tell two 64-bit integers apart.
func legacyName(catalog *wire.Catalog, typeName string) string {
	if name := asLongLong.Replace(typeName); catalog.Find(name, 0, 0) != nil {
		return name
	}
	return asLong.Replace(typeName)
}

// streamed returns the plan for a field whose values are in ROOT's object encoding ("ROOT streamed types").
func (k *compiler) streamed(f *field, raw *listNode, data slot) plan {
	k.product.streamed = true
	site := strconv.FormatInt(f.id, 10)
	n := &streamerNode{field: f, offsets: raw.offsets, data: data, blame: "!" + site}
	if how, is := k.product.facts.Undecodable(n.blame); is {
		return plan{schema.OpaqueBecause(fmt.Sprintf("%s is not written as the file describes it: %s", f.typeName, how)), raw}
	}
	object := k.wire.Object(legacyName(k.catalog, f.typeName), "#"+site)
	if object.Type.Kind == schema.Opaque {
		return plan{object.Type, raw}
	}
	n.decoder = object.Codec
	return plan{object.Type, n}
}

// streamerNode decodes values that were each written to a buffer of their own.
type streamerNode struct {
	field         *field
	offsets, data slot
	decoder       wire.Decoder
	// blame is the site that stands for the values as a whole.
	blame string
}

func (n *streamerNode) read(r *productReader, col *events.Column, s span) error {
	var raw events.Column
	defer raw.Release()
	if err := n.readRaw(r, &raw, s); err != nil {
		return err
	}
	c := &r.wire
	for i := range raw.Ends {
		value := raw.Bytes(i)
		c.Reset(value, 0, len(value), 0)
		n.decoder.Decode(c, col, 1)
		c.ExpectEnd()
		if r.product.tables != nil {
			r.product.tables.Follow(c, r.whole)
		}
		c.Blame(n.blame)
		if c.HasLessons() {
			return n.field.wrap(events.ErrStaleSchema)
		}
	}
	return nil
}

func (n *streamerNode) readRaw(r *productReader, raw *events.Column, s span) error {
	c, err := r.cursor(n.offsets, s)
	if err != nil {
		return err
	}
	bytes, err := c.appendEnds(raw, s)
	if err != nil {
		return err
	}
	c, err = r.cursor(n.data, bytes)
	if err != nil {
		return err
	}
	return c.appendTo(raw, bytes)
}
