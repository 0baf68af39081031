//go:build mpi

package mpi

/*
#cgo !mpicc pkg-config: mpi
#include <mpi.h>
#include <stdlib.h>

// MPI's constants are macros whose types differ between libraries, so they stay on this side.

static int start(int *threads, int *rank, int *size) {
	int provided, code = MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
	*threads = provided >= MPI_THREAD_FUNNELED;
	if (!code) code = MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
	if (!code) code = MPI_Comm_rank(MPI_COMM_WORLD, rank);
	if (!code) code = MPI_Comm_size(MPI_COMM_WORLD, size);
	return code;
}

typedef struct {
	MPI_Request handle;
	int code, done;
} operation;

static operation start_send(void *data, int length, int to) {
	operation op = {0};
	op.code = MPI_Issend(data, length, MPI_BYTE, to, 0, MPI_COMM_WORLD, &op.handle);
	return op;
}

static int probe(int *found, int *from, int *length) {
	MPI_Status status;
	int code = MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, found, &status);
	if (code || !*found) return code;
	*from = status.MPI_SOURCE;
	return MPI_Get_count(&status, MPI_BYTE, length);
}

static operation start_receive(void *data, int length, int from) {
	operation op = {0};
	op.code = MPI_Irecv(data, length, MPI_BYTE, from, 0, MPI_COMM_WORLD, &op.handle);
	return op;
}

static operation start_barrier(void) {
	operation op = {0};
	op.code = MPI_Ibarrier(MPI_COMM_WORLD, &op.handle);
	return op;
}

static operation test(operation op) {
	op.code = MPI_Test(&op.handle, &op.done, MPI_STATUS_IGNORE);
	return op;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"
)

// The functions of this file must all be called on one thread. Only startMPI and stopMPI wait for other ranks.

func mpiError(code C.int) error {
	if code == C.MPI_SUCCESS {
		return nil
	}
	var text [C.MPI_MAX_ERROR_STRING]C.char
	var length C.int
	C.MPI_Error_string(code, &text[0], &length)
	return fmt.Errorf("MPI: %s", C.GoStringN(&text[0], length))
}

func startMPI() (rank, size int, err error) {
	var started, threads, r, s C.int
	C.MPI_Initialized(&started)
	if started != 0 {
		return 0, 0, errors.New("MPI can start only once in a process")
	}
	err = mpiError(C.start(&threads, &r, &s))
	if err == nil && threads == 0 {
		err = fmt.Errorf("an MPI library without support for threads: %w", errors.ErrUnsupported)
	}
	return int(r), int(s), err
}

func stopMPI() { C.MPI_Finalize() }

// A request is an operation under way. Its buffer is C's, because MPI uses it between calls.
type request struct {
	op     C.operation
	buffer []byte
}

func newRequest(length int) *request {
	return &request{buffer: unsafe.Slice((*byte)(C.malloc(C.size_t(length))), length)}
}

func (r *request) pointer() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(r.buffer)) }

func (r *request) free() { C.free(r.pointer()) }

// startSend sends the buffer. It is done only when the other side has begun to receive.
func (r *request) startSend(to int) error {
	r.op = C.start_send(r.pointer(), C.int(len(r.buffer)), C.int(to))
	return mpiError(r.op.code)
}

// startReceive begins to receive a message from any rank. It returns nil if there is none.
func startReceive() (*request, error) {
	var found, from, length C.int
	if err := mpiError(C.probe(&found, &from, &length)); err != nil || found == 0 {
		return nil, err
	}
	r := newRequest(int(length))
	r.op = C.start_receive(r.pointer(), length, from)
	return r, mpiError(r.op.code)
}

func startBarrier() (*request, error) {
	op := C.start_barrier()
	return &request{op: op}, mpiError(op.code)
}

// done must not be called again once it has returned true or an error.
func (r *request) done() (bool, error) {
	r.op = C.test(r.op)
	return r.op.done != 0, mpiError(r.op.code)
}
