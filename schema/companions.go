package schema

// WithCompanions returns a record that holds a value as its first member and the companions after it.
// The members of a list of records keep their place, beside the companions.
func WithCompanions(value *Type, companions ...Field) *Type {
	inner := value
	for inner.Kind == List {
		inner = inner.Elem
	}
	inline := value.Kind == List && len(inner.Fields) > 0
	return RecordOf("", append([]Field{{Name: valueName, Type: value, Inline: inline}}, companions...)...)
}

const valueName = "value"

// HasCompanions reports whether t is what [WithCompanions] returns.
func (t *Type) HasCompanions() bool {
	return t.Class == "" && len(t.Fields) > 1 && t.Fields[0].Name == valueName &&
		(t.Fields[0].Type.Kind == List || t.Fields[len(t.Fields)-1].Name == TablesName && t.Fields[0].Type.Equal(Pointer))
}
