package wire

import "cmp"

// Streamer describes one version of a class: a TStreamerInfo.
type Streamer struct {
	Name     string    `json:"name"`
	Version  int       `json:"version"`
	Checksum uint32    `json:"checksum"`
	Elements []Element `json:"elements,omitempty"`
	// oldest, when not 0, makes the description hold for every version from it to Version.
	oldest int
	// isLent marks a description from another file.
	isLent bool
	// Unversioned marks a description that holds whatever version or checksum the data gives.
	Unversioned bool `json:"unversioned,omitempty"`
}

// Element describes one base class or member: a TStreamerElement.
type Element struct {
	Name     string `json:"name"`
	Title    string `json:"title,omitempty"`
	TypeName string `json:"type"`
	// Code is ROOT's number for the way that the element is written.
	Code int `json:"code"`
	// Dims are the axes of a fixed array.
	Dims []int `json:"dims,omitempty"`
	// Counter names the member that holds the length of a counted array.
	Counter string `json:"counter,omitempty"`
	// IsBase marks a base class, whose name is Name.
	IsBase       bool   `json:"base,omitempty"`
	BaseVersion  int    `json:"base_version,omitempty"`
	BaseChecksum uint32 `json:"base_checksum,omitempty"`
	// ItemCode is the code of a container's items. It alone tells an enum from a class.
	ItemCode int `json:"item_code,omitempty"`
	// isInferred marks a member of a pair that the file does not describe. Only its type's name is known.
	isInferred bool
}

// Codes of elements, as TVirtualStreamerInfo numbers them.
const (
	codeIgnored  = -1
	codeBase     = 0
	codeChar     = 1
	codeShort    = 2
	codeInt      = 3
	codeLong     = 4
	codeFloat    = 5
	codeCounter  = 6
	codeCharStar = 7
	codeDouble   = 8
	codeDouble32 = 9
	codeOldChar  = 10
	codeUChar    = 11
	codeUShort   = 12
	codeUInt     = 13
	codeULong    = 14
	codeBits     = 15
	codeLong64   = 16
	codeULong64  = 17
	codeBool     = 18
	codeFloat16  = 19

	// A code plus fixedArray is an array of it; a number's code plus countedArray is a pointer to a counted array.
	fixedArray   = 20
	countedArray = 40

	codeObject        = 61
	codeAny           = 62
	codeObjectInPlace = 63 // a pointer marked "->": never null, and written as its object
	codeObjectPointer = 64
	codeTString       = 65
	codeTObject       = 66
	codeTNamed        = 67
	codeAnyInPlace    = 68
	codeAnyPointer    = 69

	codeContainer = 300
	codeLoop      = 501
)

// IsObject reports whether the element is one object held by value, whose members a tree may store as branches.
func (e *Element) IsObject() bool {
	switch e.Code {
	case codeObject, codeAny, codeTObject, codeTNamed, codeObjectInPlace, codeAnyInPlace:
		return true
	}
	return false
}

// IsIgnored reports whether nothing is written for the element.
func (e *Element) IsIgnored() bool { return e.Code == codeIgnored }

// Class returns the name of the element's class, without any pointer.
func (e *Element) Class() string {
	if e.IsBase {
		return e.Name
	}
	class, _ := pointee(e.TypeName)
	return class
}

func (e *Element) length() int {
	n := 1
	for _, d := range e.Dims {
		n *= d
	}
	return n
}

// matches reports whether data with this version, or, for version 0, this checksum, follows the description.
func (s *Streamer) matches(version int, checksum uint32) bool {
	switch {
	case s.Unversioned:
		return true
	case version <= 0 && checksum != 0:
		return s.Checksum == checksum
	}
	return version == s.Version || s.oldest != 0 && s.oldest <= version && version < s.Version
}

func newestFirst(a, b *Streamer) int {
	return cmp.Or(cmp.Compare(b.Version, a.Version), cmp.Compare(a.Checksum, b.Checksum))
}
