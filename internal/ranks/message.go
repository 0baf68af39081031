package ranks

import (
	"bytes"
	"context"
	"encoding/gob"
	"reflect"

	"example.org/root2h5/mpi"
)

// A message starts with a mark. Most are empty lists, for which gob would describe and compile the whole type each time.
const (
	emptyListMark = iota
	gobMark
)

// Encode returns the bytes of a value, which other bytes may follow.
func Encode(value any) ([]byte, error) {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Slice && v.Len() == 0 {
		return []byte{emptyListMark}, nil
	}
	b := bytes.NewBuffer([]byte{gobMark})
	err := gob.NewEncoder(b).Encode(value)
	return b.Bytes(), err
}

// Decode takes a value from the start of data.
func Decode[T any](data *bytes.Buffer) (value T, err error) {
	mark, err := data.ReadByte()
	if err != nil || mark == emptyListMark {
		return value, err
	}
	err = gob.NewDecoder(data).Decode(&value)
	return value, err
}

// Broadcast gives every rank the value of rank 0.
func Broadcast[T any](ctx context.Context, comm mpi.Comm, value T) (T, error) {
	data, err := Encode(value)
	if err == nil {
		data, err = comm.Broadcast(ctx, data)
	}
	if err != nil {
		return value, err
	}
	return Decode[T](bytes.NewBuffer(data))
}

// Gather passes the value of each rank, in order, to use on rank 0, which so holds only one that is decoded.
func Gather[T any](ctx context.Context, comm mpi.Comm, value T, use func(rank int, value T) error) error {
	data, err := Encode(value)
	if err != nil {
		return err
	}
	all, err := comm.Gather(ctx, data)
	for rank := 0; err == nil && rank < len(all); rank++ {
		value, err = Decode[T](bytes.NewBuffer(all[rank]))
		if err == nil {
			all[rank] = nil
			err = use(rank, value)
		}
	}
	return err
}
