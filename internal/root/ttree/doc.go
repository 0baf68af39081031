// Package ttree writes flat trees as ROOT TTrees, through go-hep.
//
// Every branch has one leaf: a number, a fixed array, a counted array or a C string. [NewPlan] finds out whether a
// source fits those, and [File.Write] carries a plan out.
package ttree
