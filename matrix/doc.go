// Package matrix reads columns of any events.Source as gonum vectors and matrices.
//
// A column is named as for root2h5.Column: a product, such as "MET_pt", or a member, such as "muons/track/pt".
// It has one row for each entry or, if it lies within lists, for each item. Numbers become float64 exactly, and a bool
// 0 or 1; a 64-bit integer that a float64 cannot hold is an error. With no rows, the result is gonum's empty value.
//
// Every function takes the options root2h5.Entries and root2h5.Limits.
package matrix
