package wire

import (
	"slices"
	"strings"
	"sync"
)

// Catalog holds the class descriptions of one file, backed by those of ROOT's own classes.
// It does not change once made, and is safe for concurrent use.
type Catalog struct {
	classes map[string][]*Streamer // by classKey, newest first
	// numbers gives the codes of the enums and typedefs that any class has as a member.
	numbers map[string]int
	// ancestry remembers the results of ancestors, by class. A copy that gives other results must set it to nil.
	ancestry *sync.Map
	// used is set only in a private copy. It collects the keys that are looked up in classes and numbers.
	used map[string]bool
	// enums gives the codes of the types that underlie enums, as far as containers show them. Only a revised catalog has it.
	enums map[string]int
	// isRevised marks a catalog from [Catalog.Revised].
	isRevised bool
	// unrevised is set for a writer, which may get products with the types of either catalog.
	unrevised *Catalog
}

// NewCatalog returns a catalog of the given descriptions.
func NewCatalog(streamers ...*Streamer) *Catalog {
	cat := &Catalog{classes: map[string][]*Streamer{}, numbers: map[string]int{}, ancestry: new(sync.Map)}
	for _, s := range streamers {
		key := classKey(s.Name)
		cat.classes[key] = append(cat.classes[key], s)
		for _, e := range s.Elements {
			if isNumberCode(e.Code) && !e.IsBase {
				cat.numbers[e.TypeName] = e.Code
			}
		}
	}
	for _, versions := range cat.classes {
		slices.SortStableFunc(versions, newestFirst)
	}
	return cat
}

// ParseCatalog returns the catalog of what [ParseStreamers] reads.
func ParseCatalog(record []byte, keyLen int) (*Catalog, error) {
	streamers, err := ParseStreamers(record, keyLen)
	return NewCatalog(streamers...), err
}

// ParseStreamers reads a file's list of streamer infos, whose record has a key of keyLen bytes.
func ParseStreamers(record []byte, keyLen int) ([]*Streamer, error) {
	list, err := Decode(NewCatalog(), "TList", record, keyLen)
	if err != nil {
		return nil, err
	}
	var streamers []*Streamer
	for item := range list.Items() {
		// The list also holds rules for schema evolution, which concern only C++ readers.
		if info := item.Deref(); info.Class() == "TStreamerInfo" {
			s := parseStreamer(info)
			if err := s.checkNames(); err != nil {
				return nil, err
			}
			streamers = append(streamers, s)
		}
	}
	return streamers, list.Err()
}

func parseStreamer(info Value) *Streamer {
	s := &Streamer{
		Name:     info.Get("fName").Text(),
		Version:  int(info.Get("fClassVersion").Int()),
		Checksum: uint32(info.Get("fCheckSum").Int()),
	}
	// ROOT makes up the description of a pair when it needs one, so its checksum varies.
	s.Unversioned = strings.HasPrefix(s.Name, "pair<")
	for item := range info.Get("fElements").Deref().Items() {
		if element := item.Deref(); !element.IsNull() {
			s.Elements = append(s.Elements, parseElement(element))
		}
	}
	return s
}

func (s *Streamer) checkNames() error {
	names := []string{s.Name}
	for _, e := range s.Elements {
		names = append(names, e.Name, e.TypeName)
	}
	return CheckNames(names...)
}

func parseElement(v Value) Element {
	e := Element{
		Name: v.Get("fName").Text(), Title: v.Get("fTitle").Text(), TypeName: v.Get("fTypeName").Text(),
		Code: int(v.Get("fType").Int()),
	}
	maxIndex := v.Get("fMaxIndex").Ints()
	e.Dims = arrayDims(maxIndex, v.Get("fArrayDim").Int(), v.Get("fArrayLength").Int())
	switch v.Class() {
	case "TStreamerBase":
		e.IsBase = true
		e.Dims = nil
		if v.Has("fBaseVersion") && len(maxIndex) > 1 {
			e.BaseVersion = int(v.Get("fBaseVersion").Int())
			e.BaseChecksum = uint32(maxIndex[1])
		}
	case "TStreamerBasicPointer", "TStreamerLoop":
		e.Counter = v.Get("fCountName").Text()
	case "TStreamerSTL", "TStreamerSTLstring":
		e.Code = codeContainer
		e.ItemCode = int(v.Get("fCtype").Int())
	case "TStreamerBasicType":
		// Before ROOT 4, bool was an unsigned char.
		if e.Code%fixedArray == codeUChar && numberCodes[e.TypeName] == codeBool {
			e.Code += codeBool - codeUChar
		}
	}
	return e
}

func arrayDims(maxIndex []int64, rank, length int64) []int {
	if length <= 0 {
		return nil
	}
	var dims []int
	left := length
	for _, d := range maxIndex[:max(0, min(rank, int64(len(maxIndex))))] {
		if d <= 0 || left%d != 0 {
			break
		}
		dims = append(dims, int(d))
		left /= d
	}
	if left != 1 || len(dims) == 0 {
		return []int{int(length)}
	}
	return dims
}

func (cat *Catalog) use(key string) {
	if cat.used != nil {
		cat.used[key] = true
	}
}

func (cat *Catalog) described(key string) []*Streamer {
	cat.use(key)
	return cat.classes[key]
}

// versions returns every description of a class, the likeliest first.
func (cat *Catalog) versions(class string) []*Streamer {
	key := classKey(class)
	known := builtins()[key]
	if overridesFile[key] {
		return known
	}
	if described := cat.described(key); len(described) > 0 {
		return slices.Concat(described, known)
	}
	if base, args := template(class); base == "pair" && len(args) == 2 {
		elements := []Element{cat.declare(args[0], "first"), cat.declare(args[1], "second")}
		for i := range elements {
			elements[i].isInferred = true
		}
		return []*Streamer{{Name: class, Elements: elements, Unversioned: true}}
	}
	return known
}

// Find returns the description of a class with this checksum, or else this version, or else the likeliest.
// It is nil if the class is not described. A lent description has to agree with both, where they are not 0.
func (cat *Catalog) Find(class string, version int, checksum uint32) *Streamer {
	versions := cat.versions(class)
	if len(versions) == 0 {
		return nil
	}
	if versions[0].isLent {
		i := slices.IndexFunc(versions, func(s *Streamer) bool { return s.is(version, checksum) })
		if i < 0 {
			return nil
		}
		return versions[i]
	}
	i := slices.IndexFunc(versions, func(s *Streamer) bool { return checksum != 0 && s.Checksum == checksum })
	if i < 0 {
		i = slices.IndexFunc(versions, func(s *Streamer) bool { return s.matches(version, 0) })
	}
	return versions[max(i, 0)]
}

// Base returns the description of the base class that an element names, or nil.
func (cat *Catalog) Base(e *Element) *Streamer {
	return cat.Find(e.Name, e.BaseVersion, e.BaseChecksum)
}

// Derives reports whether a class is another one, or has it among its bases at any depth.
func (cat *Catalog) Derives(class, base string) bool { return cat.ancestors(class)[base] }

// ancestors returns a class and all its bases, in a map that must not be changed.
func (cat *Catalog) ancestors(class string) map[string]bool {
	if cat.ancestry == nil {
		return cat.findAncestors(class)
	}
	if known, ok := cat.ancestry.Load(class); ok {
		return known.(map[string]bool)
	}
	found := cat.findAncestors(class)
	if len(found) > 1 { // a file can name any number of classes that it does not describe
		cat.ancestry.Store(class, found)
	}
	return found
}

func (cat *Catalog) findAncestors(class string) map[string]bool {
	seen := map[string]bool{class: true}
	for queue := []string{class}; len(queue) > 0; queue = queue[1:] {
		for _, s := range cat.versions(queue[0]) {
			for _, e := range s.Elements {
				if e.IsBase && !seen[e.Name] {
					seen[e.Name] = true
					queue = append(queue, e.Name)
				}
			}
		}
	}
	return seen
}

// numberCode returns the code of a number type, or 0.
func (cat *Catalog) numberCode(name string) int {
	if code, ok := numberCodes[name]; ok {
		return code
	}
	cat.use(name)
	return cat.numbers[name]
}

// declare returns the element that ROOT makes for a member of the given type.
func (cat *Catalog) declare(typeName, name string) Element {
	e := Element{Name: name, TypeName: typeName, Code: codeAny}
	kind, _ := container(typeName)
	_, isPointer := pointee(typeName)
	switch {
	case cat.numberCode(typeName) != 0:
		e.Code = cat.numberCode(typeName)
	case kind != notContainer || isString(typeName):
		e.Code = codeContainer
	case isPointer:
		e.Code = codeAnyPointer
	}
	return e
}

// ItemType returns the type of the items of a standard container or of a class that acts as one.
func (cat *Catalog) ItemType(class string) (item string, isContainer bool) {
	kind, item := cat.container(class)
	return item, kind != notContainer
}

// container also knows the classes that have a collection proxy. Their description is one element, "This",
// whose title starts with the type of the items in angle brackets.
func (cat *Catalog) container(class string) (containerKind, string) {
	described := cat.described(classKey(class))
	if len(described) == 0 || len(described[0].Elements) != 1 {
		return container(class)
	}
	this := &described[0].Elements[0]
	if this.Name == "fData" {
		return notContainer, "" // before ROOT 6.24, an RVec was a class around a vector
	}
	if kind, item := container(class); kind != notContainer {
		return kind, item
	}
	end := strings.LastIndexByte(this.Title, '>')
	if this.Name != "This" || !strings.HasPrefix(this.Title, "<") || end < 0 {
		return notContainer, ""
	}
	return sequenceContainer, plain(this.Title[1:end])
}
