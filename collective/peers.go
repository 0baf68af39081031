package collective

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/mpi"
)

// peers is a rank's connection to the others, for values rather than bytes.
type peers struct {
	ctx context.Context
	mpi.Comm
}

// check fails the job if err is not nil, and returns err. If a rank has failed already, it returns that earlier failure.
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

// send passes a value, followed by any bytes.
func (p peers) send(to int, value any, rest []byte) error {
	data, err := ranks.Encode(value)
	if err != nil {
		return err
	}
	return p.Send(p.ctx, to, append(data, rest...))
}

// receive returns the value that begins a message, and what follows it.
func receive[T any](p peers, from int) (value T, rest *bytes.Buffer, err error) {
	data, err := p.Receive(p.ctx, from)
	rest = bytes.NewBuffer(data)
	if err == nil {
		value, err = ranks.Decode[T](rest)
	}
	return value, rest, err
}
