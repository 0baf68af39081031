package wire

import (
	"maps"
	"slices"
	"strings"
)

// Revised returns a catalog that knows more than the file's descriptions say one by one. It has the lent descriptions
// of classes that the file lacks, it knows which enums are unsigned, and it takes a list of undescribed pairs to be
// empty until the data shows an item. The first release did none of these.
func (cat *Catalog) Revised(lent []*Streamer) *Catalog {
	streamers := slices.Concat(cat.borrow(lent), cat.streamers())
	enums := enumCodes(streamers)
	revised := NewCatalog(withUnsignedEnums(streamers, enums)...)
	revised.enums = enums
	revised.isRevised = true
	return revised
}

func (cat *Catalog) streamers() []*Streamer {
	var all []*Streamer
	for _, key := range slices.Sorted(maps.Keys(cat.classes)) {
		all = append(all, cat.classes[key]...)
	}
	return all
}

// borrow returns copies of the lent descriptions that may stand in for missing ones.
func (cat *Catalog) borrow(lent []*Streamer) []*Streamer {
	if len(lent) == 0 {
		return nil
	}
	bases := map[string][]*Element{}
	for _, s := range cat.streamers() {
		for i := range s.Elements {
			if e := &s.Elements[i]; e.IsBase {
				bases[classKey(e.Name)] = append(bases[classKey(e.Name)], e)
			}
		}
	}
	offers := &Catalog{classes: map[string][]*Streamer{}}
	for _, s := range lent {
		key := classKey(s.Name)
		isOffered := slices.ContainsFunc(offers.classes[key], func(other *Streamer) bool { return other.is(s.Version, s.Checksum) })
		if !isOffered && cat.lacks(s.Name) && s.suitsBases(bases[key]) {
			offers.classes[key] = append(offers.classes[key], s)
		}
	}
	var borrowed []*Streamer
	for _, s := range offers.streamers() {
		if !s.isDisputed(offers.classes[classKey(s.Name)]) {
			loan := *s
			loan.isLent = true
			borrowed = append(borrowed, &loan)
		}
	}
	return borrowed
}

// lacks reports whether a class needs a description and has none.
func (cat *Catalog) lacks(class string) bool {
	kind, _ := container(class)
	return kind == notContainer && !isSpecial(class) && len(cat.versions(class)) == 0
}

// is reports whether the description has a checksum and a version. Either may be 0 for unknown.
func (s *Streamer) is(version int, checksum uint32) bool {
	return (checksum == 0 || s.Checksum == checksum) && (version <= 0 || s.Version == version)
}

// suitsBases reports whether the description is one that the file's classes derive from, if any do.
// A base class that is written member-wise has no header in which a mismatch would show.
func (s *Streamer) suitsBases(bases []*Element) bool {
	return len(bases) == 0 || slices.ContainsFunc(bases, func(e *Element) bool { return s.is(e.BaseVersion, e.BaseChecksum) })
}

// isDisputed reports whether another description has the same version. Above version 1, the data has no checksum
// to choose between them.
func (s *Streamer) isDisputed(offers []*Streamer) bool {
	return s.Version > 1 && slices.ContainsFunc(offers, func(other *Streamer) bool { return other != s && other.Version == s.Version })
}

// withoutUnfitLoans returns the catalog without the lent classes whose versions the data has not matched.
func (cat *Catalog) withoutUnfitLoans(facts *Facts) *Catalog {
	unfit := facts.known[subject{topic: unfitLoan}]
	if len(unfit) == 0 {
		return cat
	}
	rest := *cat
	rest.ancestry = nil
	rest.classes = maps.Clone(cat.classes)
	for _, l := range unfit {
		delete(rest.classes, classKey(l.detail))
	}
	return &rest
}

// enumCodes returns the type that underlies each enum in a container. ROOT gives it nowhere else.
func enumCodes(streamers []*Streamer) map[string]int {
	codes := map[string]int{}
	for _, s := range streamers {
		for _, e := range s.Elements {
			kind, item := container(e.Class())
			isInteger := isNumberCode(e.ItemCode) && !numberKinds[e.ItemCode].IsFloat() && e.ItemCode != codeBool
			if kind == sequenceContainer && isInteger && numberCodes[item] == 0 {
				codes[item] = e.ItemCode
			}
		}
	}
	return codes
}

// withUnsignedEnums corrects the members whose type is an enum of unsigned int, which ROOT describes as an int.
func withUnsignedEnums(streamers []*Streamer, enums map[string]int) []*Streamer {
	isWrong := func(e Element) bool {
		isInt := e.Code == codeInt || e.Code == codeInt+fixedArray || e.Code == codeInt+countedArray
		return isInt && enums[e.TypeName] == codeUInt
	}
	for i, s := range streamers {
		if !slices.ContainsFunc(s.Elements, isWrong) {
			continue
		}
		corrected := *s
		corrected.Elements = slices.Clone(s.Elements)
		for j, e := range s.Elements {
			if isWrong(e) {
				corrected.Elements[j].Code += codeUInt - codeInt
			}
		}
		streamers[i] = &corrected
	}
	return streamers
}

const assumedEmpty = "assumed empty"

// isAssumedEmpty reports whether a list is compiled without items until the data shows one. ROOT describes no class of
// which it wrote no object, so a pair with an undescribed part most likely never occurs.
// The assumption becomes a fact, so that a form, which has no revised catalog, gives the same type.
func (k *Compiler) isAssumedEmpty(itemType string, at site) bool {
	if k.catalog.isRevised && k.isIncompletePair(itemType) {
		k.facts.add(lesson{subject: subject{hasExtra, at}, detail: assumedEmpty})
	}
	return k.facts.hasExtra(at, assumedEmpty)
}

func (k *Compiler) isIncompletePair(typeName string) bool {
	base, _ := template(typeName)
	if base != "pair" {
		return false
	}
	pair := k.catalog.Find(typeName, 0, 0)
	return pair != nil && slices.ContainsFunc(pair.Elements, func(e Element) bool { return e.IsObject() && k.isUnknown(e.Class()) })
}

const lacksDescription = "the file does not describe "

func notDescribed(class string) string { return lacksDescription + class }

// LacksDescription reports whether the reason for an opaque value is a class that the file does not describe.
func LacksDescription(reason string) bool { return strings.Contains(reason, lacksDescription) }
