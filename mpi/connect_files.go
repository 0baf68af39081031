//go:build !mpi

package mpi

// connect opens this build's network.
var connect = connectFiles
