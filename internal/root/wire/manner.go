package wire

import (
	"encoding/binary"
	"slices"
	"strings"
)

// ROOT makes some choices of encoding from the C++ dictionary, which a file does not hold. A decoder sees the choice in
// the data. An encoder repeats the choice that decoders have observed, and otherwise derives it from the descriptions.

// What a decoder observes: of a container, how its items are written, and of a class, what stands for its version.
const (
	seenWhole      = "whole"
	seenMemberwise = "member-wise"
	seenNumber     = "version number"
	seenChecksum   = "checksum"
)

// Observe has the cursor note in the facts how the values that it reads are written. That changes no type.
func (c *Cursor) Observe(f *Facts) { c.observed = f }

func (c *Cursor) observe(at site, what string) {
	if c.observed != nil {
		c.observed.add(lesson{subject: subject{hasExtra, at}, detail: what})
	}
}

// observeVersion notes what stood for the version of a class, if its description leaves that open.
func (c *Cursor) observeVersion(s *Streamer, hasChecksum bool) {
	switch {
	case s.Version == 1 && !hasChecksum:
		c.observe(classSite(s), seenNumber)
	case s.Version == 0 && hasChecksum && !s.Unversioned:
		c.observe(classSite(s), seenChecksum)
	}
}

func classSite(s *Streamer) site { return site("=" + s.Name) }

// version returns what follows the byte count of an object. A class without ClassDef, whose description has version 1,
// is known by its checksum.
func (k *Compiler) version(s *Streamer) []byte {
	byChecksum := s.Version <= 1 && s.oldest == 0 && !k.facts.hasExtra(classSite(s), seenNumber) &&
		(k.facts.hasExtra(classSite(s), seenChecksum) || s.Unversioned || s.Version == 1 && !k.derives(s.Name, "TObject"))
	if !byChecksum {
		return binary.BigEndian.AppendUint16(nil, uint16(s.Version))
	}
	return binary.BigEndian.AppendUint32([]byte{0, 0}, s.checksum())
}

// checksum computes ROOT's for the descriptions that are made up here: of a pair, and of a class without members.
func (s *Streamer) checksum() (sum uint32) {
	if s.Checksum != 0 || !s.Unversioned {
		return s.Checksum
	}
	text := s.Name
	for _, e := range s.Elements {
		text += e.Name + e.TypeName
	}
	for _, b := range []byte(strings.ReplaceAll(strings.ReplaceAll(text, ">>", "> >"), ">>", "> >")) {
		sum = 3*sum + uint32(b)
	}
	return sum
}

// memberwise returns the class of a container's items if they are to be written member-wise, and otherwise nil.
func (k *Compiler) memberwise(items Codec, comment string, at site) *object {
	o, isObject := items.(*object)
	switch {
	case !isObject, len(o.described) == 0, slices.ContainsFunc(o.layouts, (*layout).hasSharedOpaque):
	case k.facts.hasExtra(at, seenWhole), strings.HasPrefix(comment, "||"):
	case k.facts.hasExtra(at, seenMemberwise), k.canSplit(o.layouts[0].streamer):
		return o
	}
	return nil
}

// hasSharedOpaque reports whether some member's bytes are those of one object, and cannot be joined to others.
func (l *layout) hasSharedOpaque() bool {
	return slices.ContainsFunc(l.members, func(m *Member) bool {
		_, is := m.codec.(onlyOne)
		return is || m.base != nil && m.base.layouts[0].hasSharedOpaque()
	})
}

// ownStreamers are the classes of ROOT that keep those derived from them from being split.
var ownStreamers = []string{
	"TRef", "TRefArray", "TArray", "TCollection", "TTree", "TH1", "TVector2", "TVector3", "TLorentzVector",
}

// canSplit follows TClass::CanSplit as far as a description allows. ROOT takes a class of one byte to be empty.
func (k *Compiler) canSplit(s *Streamer) bool {
	isByte := len(s.Elements) == 1 && isNumberCode(s.Elements[0].Code) && numberKinds[s.Elements[0].Code].Size() == 1
	base, _ := template(s.Name)
	return len(s.Elements) > 0 && !isByte && base != "TVectorT" && base != "TMatrixT" &&
		!slices.ContainsFunc(ownStreamers, func(class string) bool { return k.derives(s.Name, class) })
}

// derives remembers its answers, as a class may be a member in very many places.
func (k *Compiler) derives(class, base string) bool {
	if k.ancestors[class] == nil {
		k.ancestors[class] = k.catalog.ancestors(class)
	}
	return k.ancestors[class][base]
}
