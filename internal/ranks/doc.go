// Package ranks lets the ranks of a job share work and Go values, where package mpi knows only bytes.
//
// A [Team] is the ranks of one job. It may be a single rank, and then nothing is ever sent, so one code serves both
// serial and parallel jobs. [Run] starts a function on each rank. [Share] divides work, [Pool] gives all ranks the
// results of all, and [FromLeader] and [Team.Lead] have rank 0 act for all.
package ranks
