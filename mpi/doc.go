// Package mpi lets the ranks of a parallel job work together. It knows only bytes and counts.
//
// Each rank holds a [Comm]. The rank does its share of the work, learns from Scan where its results belong,
// exchanges bytes with the other ranks, and ends like this:
//
//	c.Abort(work(c)) // does nothing if work returns nil
//	return c.Close(ctx)
//
// Inside, one implementation of Comm numbers the messages and runs the collectives. It posts each message to a
// transport: memory, the file system or MPI. The transport of the receiving rank puts the message into a mailbox,
// which restores the order.
//
// # Transports
//
// [Run] makes ranks of goroutines. [Join] makes this process a rank of the job that mpirun or srun started.
//
// In the default build, the processes talk through the file system that they share, in a directory OUTPUT.ranks.
// If they cannot write there, they meet in a hidden directory in the first of these that they can write to: the
// current directory, the home directory, and [os.TempDir], which hosts seldom share.
//
// The directory goes when the job ends, well or badly. If every rank is killed outright it stays, and later jobs
// ignore what is in it. Later jobs remove at once what their own host left, and the rest after an hour.
// No step relies on the clocks of two hosts agreeing more closely than that.
//
// Several jobs may use one directory at once. They are told apart by the launcher's job id or, since MPICH's Hydra
// gives none, by their command lines. Two launches that agree in both may exchange ranks of the same number.
//
// With -tags mpi they talk through the MPI library that pkg-config knows as "mpi". For any other, build with
//
//	CC=mpicc go build -tags mpi,mpicc
//
// # Cost
//
// Collectives run over a tree with rank 0 at its root, in which a rank has at most 32 children.
// Its depth is 1 for up to 33 ranks, 2 for up to 1,057 and 3 for up to 33,825. With n ranks:
//
//	                  rounds      messages in all
//	Broadcast, Gather depth       n-1
//	Scan              2 × depth   2(n-1)
//	Close             2 × depth   3(n-1)
//
// In Broadcast and Scan, the bytes that one rank handles stop growing at 33 neighbours.
// On the file system a message is one file, and a waiting rank lists one small directory, ever less often:
// in the end every 50 ms, or every n ms if that is longer.
//
// # Failure
//
// A job fails as a whole. When a rank aborts, or one of its calls fails or is cancelled, every rank's Context ends,
// and its pending and later calls return a [*RankError] with the rank and the cause. If several ranks fail at once,
// a rank reports the one that it hears of first. The news takes at most 2 × depth rounds.
//
// Neighbours in the tree exchange heartbeats, however busy they are, so a killed process is noticed within
// [Options].Timeout, a minute by default. Open MPI's mpirun does not wait for that: it sends the others SIGTERM, and
// SIGKILL at most a second later. So give Join a context that SIGTERM cancels.
//
// Once a process has exited with an error, its launcher may kill the rest. So remove partial output before Close.
// After a failure, Close waits for the other processes to call it for a sixth of the Timeout,
// or for 0.4 s once the context given to Join has ended.
package mpi
