// This program only has to link. If it does not, the C compiler is at fault and not package mpi.
package main

/*
#cgo pkg-config: mpi
#include <mpi.h>
*/
import "C"

func main() { C.MPI_Finalize() }
