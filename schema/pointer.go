package schema

// Pointer is the type of every pointer. The objects that a product's pointers lead to are in its last member,
// [TablesName]: a record with one list for each class. A pointer gives the position of the class in that record,
// and the position of the object in the list of its own entry.
var Pointer = RecordOf("pointer", Field{Name: "table", Type: Of(Int16)}, Field{Name: "row", Type: Of(Int32)})

// TablesName is not a C++ identifier, so no member has it.
const TablesName = "@objects"

// The table of a pointer that leads to no row.
const (
	NullPointer    = -1
	ProductPointer = -2 // to the product itself
)
