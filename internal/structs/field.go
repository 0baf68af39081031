package structs

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.org/root2h5/schema"
)

// field is a member of a record, or a product.
type field struct {
	*shape
	name   string
	offset uintptr
	// counter is what a slice's tag gives as its length.
	counter string
	// optional says that the field stays zero if it is not stored.
	optional bool
	// units is the value of the tag of that name.
	units string
}

// shaper compiles the type of a field.
type shaper func(t reflect.Type, path string) (*shape, error)

// fieldsOf returns the stored fields of a struct, with those of embedded structs in their place.
func fieldsOf(t reflect.Type, path string, shapeOf shaper) ([]field, error) {
	fields, err := appendFields(nil, t, 0, path, shapeOf)
	if err != nil {
		return nil, err
	}
	byName := make(map[string]*shape, len(fields))
	for _, f := range fields {
		if first, taken := byName[f.name]; taken {
			return nil, f.errorf("%s is called %q too; a tag can rename or skip one", first.path, f.name)
		}
		byName[f.name] = f.shape
	}
	return fields, checkHasStoredFields(t, path, fields)
}

// checkHasStoredFields refuses types such as big.Int, all of whose value would be lost.
func checkHasStoredFields(t reflect.Type, path string, fields []field) error {
	if t.Size() > 0 && !slices.ContainsFunc(fields, func(f field) bool { return f.size > 0 }) {
		return fmt.Errorf("field %s: %v has no exported field to store; the tag `root2h5:\"-\"` skips a field", path, t)
	}
	return nil
}

func appendFields(fields []field, t reflect.Type, base uintptr, path string, shapeOf shaper) (_ []field, err error) {
	for f := range t.Fields() {
		name, optional := nameOf(f)
		tag := cmp.Or(name, f.Tag.Get("groot"))
		at := path + "." + f.Name
		before := len(fields)
		switch {
		case IsSkipped(f):
		case f.Anonymous && tag == "" && f.Type.Kind() == reflect.Struct && !isTime(f.Type):
			fields, err = appendFields(fields, f.Type, base+f.Offset, at, shapeOf)
			for i := before; optional && i < len(fields); i++ {
				fields[i].optional = true
			}
			if err == nil && f.IsExported() {
				err = checkHasStoredFields(f.Type, at, fields[before:])
			}
		case f.IsExported() || f.Anonymous && (tag != "" || pointsToExported(f.Type)):
			stored := field{offset: base + f.Offset}
			stored.shape, err = shapeOf(f.Type, at)
			if err == nil {
				err = stored.readTags(f)
			}
			fields = append(fields, stored)
		}
		if err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// nameOf returns the name in a field's root2h5 tag, and whether the tag ends with the one option that there is.
func nameOf(f reflect.StructField) (name string, optional bool) {
	return strings.CutSuffix(f.Tag.Get("root2h5"), ",optional")
}

func tagOf(f reflect.StructField) string { return cmp.Or(f.Tag.Get("root2h5"), f.Tag.Get("groot")) }

// IsSkipped reports whether a field's tag keeps it from being stored.
func IsSkipped(f reflect.StructField) bool { return tagOf(f) == "-" }

// pointsToExported reports whether embedding t promotes exported fields from behind a pointer.
func pointsToExported(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct &&
		slices.ContainsFunc(reflect.VisibleFields(t.Elem()), reflect.StructField.IsExported)
}

// grootTag matches go-hep's name, name[counter], name[3], name[3][4] and name[counter][3].
var grootTag = regexp.MustCompile(`^([^\[]*)(?:\[([^\[\]0-9][^\[\]]*)\])?((?:\[[0-9]+\])*)$`)

// tagOptions matches the options of encoding/json and its kin. Other commas are part of a name, such as "eta,phi".
var tagOptions = regexp.MustCompile(
	`^-?,|,$|, *(omit\w*|string|inline|optional|required|nullable|squash|flatten|flow|list|skip|\w+[=:][^,]*) *(,|$)`)

// tagKey matches our keys in a tag, whether or not a well-formed value follows.
var tagKey = regexp.MustCompile(`(?:^|[ ,;])(root2h5|groot) *[:=]`)

// checkTags refuses the slips that would otherwise store a field under a name that nobody meant.
func (f *field) checkTags(declared reflect.StructField) error {
	for _, key := range tagKey.FindAllStringSubmatch(string(declared.Tag), -1) {
		if _, ok := declared.Tag.Lookup(key[1]); !ok {
			return f.errorf("the tag `%s` is malformed; write `%s:\"name\"`", declared.Tag, key[1])
		}
	}
	name, optional := nameOf(declared)
	if tagOptions.MatchString(cmp.Or(name, declared.Tag.Get("groot"))) || optional && name == "-" {
		return f.errorf("the tag %q has options after a comma, but the only option is that of `root2h5:\"name,optional\"`", tagOf(declared))
	}
	return nil
}

func (f *field) readTags(declared reflect.StructField) error {
	if err := f.checkTags(declared); err != nil {
		return err
	}
	tag := declared.Tag.Get("groot")
	parts := grootTag.FindStringSubmatch(tag)
	if parts == nil {
		return f.errorf("the groot tag %q is not name, name[counter] or name[3]", tag)
	}
	f.name, f.optional = nameOf(declared)
	f.name = cmp.Or(f.name, parts[1], declared.Name)
	f.counter = parts[2]
	f.units = declared.Tag.Get("units")
	item := f.shape
	if f.counter != "" {
		item = f.elem
	}
	if f.counter != "" && f.form != slice || parts[3] != "" && tagItems(parts[3]) != item.arrayItems() {
		return f.errorf("the groot tag %q does not describe a %v", tag, f.goType)
	}
	return nil
}

// tagItems multiplies dimensions such as [3][4].
func tagItems(dims string) int {
	items := 1
	for dim := range strings.SplitSeq(strings.Trim(dims, "[]"), "][") {
		n, _ := strconv.Atoi(dim) // too large a number matches no array
		items *= n
	}
	return items
}

// arrayItems multiplies the lengths of nested arrays. It is -1 for any other type.
func (s *shape) arrayItems() int {
	if s.goType.Kind() != reflect.Array {
		return -1
	}
	return s.length * max(1, s.elem.arrayItems())
}

// count says that a slice has the length that an integer holds, or that another slice has.
type count struct{ list, by field }

func countsOf(fields []field) (counts []count, err error) {
	counters := make(map[string]field, len(fields))
	for _, f := range fields {
		counters[f.name] = f
	}
	for _, f := range fields {
		by, found := counters[f.counter]
		switch {
		case f.counter == "":
		case !found:
			counters[f.counter] = f
		case by.isInteger() || by.counter == f.counter:
			counts = append(counts, count{f, by})
		default:
			return nil, f.errorf("its counter %s is a %v, not an integer", by.path, by.goType)
		}
	}
	return counts, nil
}

func (s *shape) isInteger() bool {
	return s.form == number && s.elem == nil && s.stored.Kind != schema.Bool && !s.stored.Kind.IsFloat()
}
