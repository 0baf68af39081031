package edm

import (
	"encoding/hex"
	"slices"
	"strings"

	"example.org/root2h5/schema"
)

// A ParameterSet is stored as the text <name=+C(value);name=+C(value)>. The sign is + for a tracked parameter, and the
// letter gives its type. A list is {item,item}. Only a list of the IDs of other sets has no parentheses around it.
//
// Strings have two encodings. Up to CMSSW 13 they are hexadecimal. From CMSSW 14 on they are as they are, with each NUL
// doubled and one NUL at the end, and a list of them that is not empty starts with a NUL.

// ParameterSet is the configuration of a module or of a process, or a part of one.
type ParameterSet []Parameter

// Parameter is one named value.
type Parameter struct {
	Name string
	// Type is as in a configuration file: int32, vstring, InputTag, PSet and so on.
	Type      string
	Untracked bool
	IsList    bool
	// IsText says that the values are not numbers or booleans.
	IsText bool
	// Values has one item unless the parameter is a list. A PSet or VPSet has Sets instead.
	Values []string
	Sets   []ParameterSet

	// setIDs has the IDs of the sets that are stored apart.
	setIDs []string
}

// encoding says how one item of a value is written.
type encoding int

const (
	asNumber encoding = iota
	asText
	// asString is either encoding of a string, and asRawString the newer.
	asString
	asRawString
	asSet
	asSetID
)

type parameterType struct {
	name     string
	isList   bool
	encoding encoding
}

var parameterTypes = map[byte]parameterType{
	'B': {"bool", false, asNumber}, 'b': {"vbool", true, asNumber},
	'I': {"int32", false, asNumber}, 'i': {"vint32", true, asNumber},
	'U': {"uint32", false, asNumber}, 'u': {"vuint32", true, asNumber},
	'L': {"int64", false, asNumber}, 'l': {"vint64", true, asNumber},
	'X': {"uint64", false, asNumber}, 'x': {"vuint64", true, asNumber},
	'D': {"double", false, asNumber}, 'd': {"vdouble", true, asNumber},
	'S': {"string", false, asString}, 's': {"vstring", true, asString},
	'Z': {"string", false, asRawString}, 'z': {"vstring", true, asString},
	't': {"InputTag", false, asText}, 'v': {"VInputTag", true, asString},
	'g': {"ESInputTag", false, asText}, 'G': {"VESInputTag", true, asString},
	'E': {"EventID", false, asText}, 'e': {"VEventID", true, asString},
	'M': {"LuminosityBlockID", false, asText}, 'm': {"VLuminosityBlockID", true, asString},
	'A': {"LuminosityBlockRange", false, asText}, 'a': {"VLuminosityBlockRange", true, asString},
	'R': {"EventRange", false, asText}, 'r': {"VEventRange", true, asString},
	'P': {"PSet", false, asSet}, 'p': {"VPSet", true, asSet},
	'Q': {"PSet", false, asSetID}, 'q': {"VPSet", true, asSetID},
	'F': {"FileInPath", false, asText},
}

// Find returns the parameter of a name, or one without values.
func (s ParameterSet) Find(name string) Parameter {
	if i := slices.IndexFunc(s, func(p Parameter) bool { return p.Name == name }); i >= 0 {
		return s[i]
	}
	return Parameter{}
}

// Text returns the value of a parameter that is not a list, or "".
func (s ParameterSet) Text(name string) string { return strings.Join(s.Find(name).Values, ",") }

func parseParameterSet(blob string) (ParameterSet, error) {
	p := &setParser{rest: blob}
	set := p.set(0)
	if p.failed || p.rest != "" {
		return nil, errorf("a ParameterSet is malformed at byte %d of %d", len(blob)-len(p.rest), len(blob))
	}
	return set, nil
}

// setParser takes nothing more once it has failed.
type setParser struct {
	rest   string
	failed bool
}

func (p *setParser) accept(prefix string) bool {
	if p.failed || !strings.HasPrefix(p.rest, prefix) {
		return false
	}
	p.rest = p.rest[len(prefix):]
	return true
}

func (p *setParser) expect(prefix string) {
	if !p.accept(prefix) {
		p.failed = true
	}
}

// take returns the next n bytes. It fails for -1, which a search returns.
func (p *setParser) take(n int) string {
	if p.failed || n < 0 || n > len(p.rest) {
		p.failed = true
		return ""
	}
	taken := p.rest[:n]
	p.rest = p.rest[n:]
	return taken
}

func (p *setParser) set(depth int) ParameterSet {
	set := ParameterSet{}
	p.failed = p.failed || depth > schema.MaxDepth
	p.expect("<")
	for !p.failed && !p.accept(">") {
		set = append(set, p.parameter(depth))
		p.accept(";")
	}
	return set
}

func (p *setParser) parameter(depth int) Parameter {
	name := p.take(strings.IndexByte(p.rest, '='))
	head := p.take(len("=+C"))
	if p.failed {
		return Parameter{}
	}
	hasParentheses := head[2] != 'q'
	if hasParentheses {
		p.expect("(")
	}
	t, isKnown := parameterTypes[head[2]]
	if !isKnown {
		t = parameterType{"string", false, asText}
	}
	parameter := Parameter{Name: name, Type: t.name, Untracked: head[1] == '-', IsList: t.isList, IsText: t.encoding != asNumber}
	if t.isList {
		p.list(&parameter, t.encoding, depth)
	} else {
		p.item(&parameter, t.encoding, depth)
	}
	if hasParentheses {
		p.expect(")")
	}
	return parameter
}

func (p *setParser) list(parameter *Parameter, e encoding, depth int) {
	p.expect("{")
	if p.accept("}") {
		return
	}
	if e == asString && p.accept("\x00") {
		e = asRawString
	}
	p.item(parameter, e, depth)
	for p.accept(",") {
		p.item(parameter, e, depth)
	}
	p.expect("}")
}

func (p *setParser) item(parameter *Parameter, e encoding, depth int) {
	switch e {
	case asSet:
		parameter.Sets = append(parameter.Sets, p.set(depth+1))
	case asSetID:
		parameter.setIDs = append(parameter.setIDs, p.hexadecimal())
	case asString:
		parameter.Values = append(parameter.Values, p.hexadecimal())
	case asRawString:
		parameter.Values = append(parameter.Values, p.rawString())
	case asText:
		parameter.Values = append(parameter.Values, p.text())
	case asNumber:
		parameter.Values = append(parameter.Values, strings.TrimPrefix(p.word(), "+"))
	}
}

func (p *setParser) word() string { return p.take(strings.IndexAny(p.rest, ",})")) }

func (p *setParser) hexadecimal() string {
	word := p.word()
	if word == "XXX" { // an empty string in a list
		return ""
	}
	bytes, err := hex.DecodeString(word)
	if err != nil {
		return word // some releases write lists of IDs and ranges as they are
	}
	return string(bytes)
}

func (p *setParser) rawString() string {
	var text strings.Builder
	for !p.failed {
		text.WriteString(p.take(strings.IndexByte(p.rest, 0)))
		p.expect("\x00")
		if !p.accept("\x00") {
			break
		}
		text.WriteByte(0)
	}
	return text.String()
}

// text takes all up to the parenthesis that ends the parameter.
func (p *setParser) text() string {
	for i := range len(p.rest) - 1 {
		if end := p.rest[i : i+2]; end == ");" || end == ")>" {
			return p.take(i)
		}
	}
	return p.take(-1)
}
