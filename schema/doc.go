// Package schema describes the types of data products.
//
// Five shapes cover everything: a number (or fixed array of numbers), a string, opaque bytes, a list and a record.
// A map is a list of records {first, second}; an optional value is a list of at most one; a variant is a record of
// optionals; a pointer is a record that names a row in one of its product's tables.
//
// Make types with [Of], [ListOf] and [RecordOf]. A tree that comes from outside must pass [Tree.Validate] before any
// other use. [Type.Hoist] shows a type as it is stored, and [Tree.Groups] says which products travel together.
package schema
