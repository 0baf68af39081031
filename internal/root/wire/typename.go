package wire

import (
	"strconv"
	"strings"
)

var numberCodes = map[string]int{
	"bool": codeBool, "Bool_t": codeBool,
	"char": codeChar, "signed char": codeChar, "Char_t": codeChar, "int8_t": codeChar,
	"unsigned char": codeUChar, "UChar_t": codeUChar, "Byte_t": codeUChar, "uint8_t": codeUChar, "byte": codeUChar,
	"short": codeShort, "short int": codeShort, "Short_t": codeShort, "int16_t": codeShort,
	"unsigned short": codeUShort, "unsigned short int": codeUShort, "UShort_t": codeUShort, "uint16_t": codeUShort,
	"int": codeInt, "Int_t": codeInt, "int32_t": codeInt,
	"unsigned": codeUInt, "unsigned int": codeUInt, "UInt_t": codeUInt, "uint32_t": codeUInt,
	"long": codeLong, "long int": codeLong, "Long_t": codeLong,
	"unsigned long": codeULong, "unsigned long int": codeULong, "ULong_t": codeULong, "size_t": codeULong,
	"long long": codeLong64, "Long64_t": codeLong64, "int64_t": codeLong64,
	"unsigned long long": codeULong64, "ULong64_t": codeULong64, "uint64_t": codeULong64,
	"float": codeFloat, "Float_t": codeFloat, "Float16_t": codeFloat16,
	"double": codeDouble, "Double_t": codeDouble, "Double32_t": codeDouble32,
}

type containerKind uint8

const (
	notContainer containerKind = iota
	sequenceContainer
	mapContainer
	bitsetContainer
)

var containerKinds = map[string]containerKind{
	"vector": sequenceContainer, "list": sequenceContainer, "forward_list": sequenceContainer,
	"deque": sequenceContainer, "set": sequenceContainer, "multiset": sequenceContainer,
	"unordered_set": sequenceContainer, "unordered_multiset": sequenceContainer,
	"ROOT::VecOps::RVec": sequenceContainer, "ROOT::RVec": sequenceContainer,
	"map": mapContainer, "multimap": mapContainer, "unordered_map": mapContainer, "unordered_multimap": mapContainer,
	"bitset": bitsetContainer,
}

// plain drops what does not change how a type is written: const, std:: and outer spaces.
func plain(name string) string {
	name = strings.TrimPrefix(strings.TrimSpace(name), "const ")
	return strings.TrimPrefix(strings.TrimSuffix(name, " const"), "std::")
}

// pointee returns the type that a pointer type points to, or else the type itself.
func pointee(name string) (target string, isPointer bool) {
	name = plain(name)
	if target, is := strings.CutSuffix(strings.TrimSuffix(name, "const"), "*"); is {
		return plain(target), true
	}
	if base, args := template(name); base == "unique_ptr" {
		return args[0], true
	}
	return name, false
}

// template splits "map<int,vector<T> >" into "map" and its arguments. Any other name comes back with none.
func template(name string) (base string, args []string) {
	open := strings.IndexByte(name, '<')
	if open < 0 || !strings.HasSuffix(name, ">") {
		return "", nil
	}
	depth := 0
	start := open + 1
	for i := start; i < len(name)-1; i++ {
		switch name[i] {
		case '<', '(':
			depth++
		case '>', ')':
			depth--
			if depth < 0 {
				return "", nil // a class inside a template, such as A<T>::B<U>
			}
		case ',':
			if depth == 0 {
				args = append(args, plain(name[start:i]))
				start = i + 1
			}
		}
	}
	return name[:open], append(args, plain(name[start:len(name)-1]))
}

// container returns the kind of a standard container and the type of its items, a pair for a map.
func container(name string) (kind containerKind, item string) {
	base, args := template(name)
	kind = containerKinds[base]
	switch {
	case kind == notContainer, kind == mapContainer && len(args) < 2:
		return notContainer, ""
	case kind == mapContainer:
		return kind, "pair<" + args[0] + "," + args[1] + ">"
	}
	return kind, args[0]
}

func isString(name string) bool {
	base, args := template(name)
	return name == "string" || base == "basic_string" && args[0] == "char"
}

var spelling = strings.NewReplacer(
	"std::", "", "const ", "", "ULong64_t", "unsignedlonglong", "Long64_t", "longlong", " ", "")

// classKey is the same for the ways that ROOT's versions spell one class name.
func classKey(name string) string {
	if !strings.ContainsAny(name, "< ") {
		return name
	}
	return spelling.Replace(name)
}

// bitsetSize returns the N of bitset<N>, or 0.
func bitsetSize(arg string) int {
	n, _ := strconv.ParseUint(strings.TrimRight(arg, "uUlL"), 10, 24)
	return int(n)
}
