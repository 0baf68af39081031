// Package tbuffer serializes products as ROOT's TBufferFile does, so that C++ can read them with its own dictionaries.
//
// A product whose [schema.Product.Form] describes a class is written as that class. Any other is written by its type
// alone. docs/format.md describes both.
package tbuffer
