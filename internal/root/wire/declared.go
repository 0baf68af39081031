package wire

// BranchElement returns the member that a branch holds, from what the branch alone says: ROOT's code for the member,
// the axes of a fixed array, and the name of the counter of a counted array. It is nil if those are too little,
// as for a class, a container, or a Double32_t, whose range only its class's description has.
func BranchElement(name string, code int, dims []int, counter string) *Element {
	e := &Element{Name: name, Code: code}
	number := code % fixedArray
	switch {
	case code == codeTString:
		e.TypeName = "TString"
	case code == codeTObject && name == "TObject", code == codeTNamed && name == "TNamed":
		e.IsBase = true
	case code == codeCharStar:
	case code >= countedArray+fixedArray, !isNumberCode(number), number == codeDouble32, number == codeFloat16:
		return nil
	case code > countedArray:
		if counter == "" || len(dims) > 0 {
			return nil
		}
		e.Counter = counter
	case code > fixedArray:
		if len(dims) == 0 || !arePossible(dims) {
			return nil
		}
		e.Dims = dims
	}
	return e
}
