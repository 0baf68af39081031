package collective

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"

	"example.org/root2h5/mpi"
)

// peers is a rank's connection to the others, for values rather than bytes.
type peers struct {
	ctx context.Context
	mpi.Comm
}

// check fails the job if err is not nil, and returns it, unless it may follow from a failure before it.
func (p peers) check(err error) error {
	if err == nil {
		return nil
	}
	if earlier, ok := errors.AsType[*mpi.RankError](context.Cause(p.Context())); ok {
		return earlier
	}
	p.Abort(err)
	return err
}

// failure returns err, or else any reason not to go on.
func (p peers) failure(err error) error {
	return cmp.Or(err, context.Cause(p.Context()), context.Cause(p.ctx))
}

func encode(value any) ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(value)
	return b.Bytes(), err
}

// decode takes a value from the start of data.
func decode[T any](data *bytes.Buffer) (value T, err error) {
	err = gob.NewDecoder(data).Decode(&value)
	return value, err
}

// send passes a value, followed by any bytes.
func (p peers) send(to int, value any, rest []byte) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	return p.Send(p.ctx, to, append(data, rest...))
}

// receive returns the value that begins a message, and what follows it.
func receive[T any](p peers, from int) (value T, rest *bytes.Buffer, err error) {
	data, err := p.Receive(p.ctx, from)
	if rest = bytes.NewBuffer(data); err == nil {
		value, err = decode[T](rest)
	}
	return value, rest, err
}

func broadcast[T any](p peers, value T) (T, error) {
	data, err := encode(value)
	if err == nil {
		data, err = p.Broadcast(p.ctx, data)
	}
	if err != nil {
		return value, err
	}
	return decode[T](bytes.NewBuffer(data))
}

// gather passes the value of each rank, in order, to use on rank 0, which so holds only one that is decoded.
func gather[T any](p peers, value T, use func(rank int, value T) error) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	all, err := p.Gather(p.ctx, data)
	for rank := 0; err == nil && rank < len(all); rank++ {
		if value, err = decode[T](bytes.NewBuffer(all[rank])); err == nil {
			all[rank], err = nil, use(rank, value)
		}
	}
	return err
}
