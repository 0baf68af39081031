package gohep

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"

	"go-hep.org/x/hep/fwk"

	"example.org/root2h5"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/structs"
)

// Ports returns a port for each exported field of the struct T, with the field's Go name and type.
// Fields with the tag `root2h5:"-"` or `groot:"-"` are not stored, and have none.
func Ports[T any]() (ports []fwk.Port) {
	if t := reflect.TypeFor[T](); t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.IsExported() && !structs.IsSkipped(f) {
				ports = append(ports, fwk.Port{Name: f.Name, Type: f.Type})
			}
		}
	}
	return ports
}

// fieldsOf returns the index of each port's field in T.
func fieldsOf[T any](ports []fwk.Port) (map[string]int, error) {
	t := reflect.TypeFor[T]()
	known := Ports[T]()
	fields := map[string]int{}
	for _, port := range ports {
		if !slices.Contains(known, port) {
			return nil, fmt.Errorf("port %q: %v has no field %s %v", port.Name, t, port.Name, port.Type)
		}
		f, _ := t.FieldByName(port.Name)
		fields[port.Name] = f.Index[0]
	}
	return fields, nil
}

// Input is an fwk.InputStreamer that reads each entry of a source as a T, and puts its fields in the job's store.
// Its ports are any of [Ports]. The values are the tasks' to keep.
type Input[T any] struct {
	// Source is left open.
	Source events.Source

	fields map[string]int
	reader *root2h5.Reader[T]
	next   int64
}

// Connect fails if a port does not fit T, or T the source.
func (in *Input[T]) Connect(ports []fwk.Port) (err error) {
	in.fields, err = fieldsOf[T](ports)
	if err != nil {
		return err
	}
	in.next = 0
	in.reader, err = root2h5.NewReader[T](context.Background(), in.Source)
	return err
}

// Read reads the next entry. After the last, it returns io.EOF, which ends the job.
func (in *Input[T]) Read(ctx fwk.Context) error {
	if in.next == in.reader.Len() {
		return io.EOF
	}
	event, err := in.reader.At(context.Background(), in.next)
	if err != nil {
		return err
	}
	in.next++
	for name, i := range in.fields {
		if err := ctx.Store().Put(name, reflect.ValueOf(event).Elem().Field(i).Interface()); err != nil {
			return err
		}
	}
	return nil
}

// Disconnect recycles the buffers.
func (in *Input[T]) Disconnect() error {
	if in.reader != nil {
		in.reader.Close()
	}
	return nil
}

// Output is an fwk.OutputStreamer that makes a T from the job's store, and writes it. Its ports are all of [Ports].
// A job with several workers writes its events in the order in which they finish.
//
// Give a job only one output stream: fwk hands each stream's events to whichever streamer is free.
type Output[T any] struct {
	// Writer is closed when the job succeeds. Defer its Discard, for fwk disconnects nothing after a failure.
	Writer *root2h5.Writer[T]

	fields map[string]int
}

// Connect fails unless the ports are the fields of T.
func (out *Output[T]) Connect(ports []fwk.Port) (err error) {
	out.fields, err = fieldsOf[T](ports)
	if err != nil {
		return err
	}
	for _, port := range Ports[T]() {
		if _, found := out.fields[port.Name]; !found {
			return fmt.Errorf("no port fills the field %s of %v", port.Name, reflect.TypeFor[T]())
		}
	}
	return nil
}

// Write writes the present event.
func (out *Output[T]) Write(ctx fwk.Context) error {
	var event T
	for name, i := range out.fields {
		value, err := ctx.Store().Get(name)
		if err != nil {
			return err
		}
		field := reflect.ValueOf(&event).Elem().Field(i)
		if reflect.TypeOf(value) != field.Type() {
			return fmt.Errorf("port %q has a %T, not a %v", name, value, field.Type())
		}
		field.Set(reflect.ValueOf(value))
	}
	return out.Writer.Write(&event)
}

// Disconnect closes the writer.
func (out *Output[T]) Disconnect() error { return out.Writer.Close() }
