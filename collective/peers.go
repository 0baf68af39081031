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

func decode[T any](data []byte) (value T, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err
}

func (p peers) send(to int, value any) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	return p.Send(p.ctx, to, data)
}

func receive[T any](p peers, from int) (value T, err error) {
	data, err := p.Receive(p.ctx, from)
	if err != nil {
		return value, err
	}
	return decode[T](data)
}

func broadcast[T any](p peers, value T) (T, error) {
	data, err := encode(value)
	if err == nil {
		data, err = p.Broadcast(p.ctx, data)
	}
	if err != nil {
		return value, err
	}
	return decode[T](data)
}

// gather passes the value of each rank, in order, to use on rank 0, which so holds only one that is decoded.
func gather[T any](p peers, value T, use func(rank int, value T) error) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	all, err := p.Gather(p.ctx, data)
	for rank := 0; err == nil && rank < len(all); rank++ {
		if value, err = decode[T](all[rank]); err == nil {
			all[rank], err = nil, use(rank, value)
		}
	}
	return err
}
