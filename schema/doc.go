// Package schema is the vocabulary that sources and sinks share. A [Tree] has products, and each has a [Type].
//
// Make types with [Of], [ListOf] and [RecordOf]. A tree that comes from outside must pass [Tree.Validate] before any
// other use. [Type.Hoist] shows a type as it is stored, and [Tree.Groups] says which products travel together.
package schema
