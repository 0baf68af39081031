package output

import (
	"context"
	"errors"
	"io/fs"

	"example.org/root2h5/connector/npy"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/wholefile"
)

// NPY is the [Output] of a directory of .npy files, which one rank writes. It needs no lock: it is never added to, and
// takes its name in one step.
type NPY struct {
	Name string
	// Replace lets it take the place of another such directory, and Remedy names the option that does so.
	Replace bool
	Remedy  string

	writer *npyWriter
}

// npyWriter is a writer whose Close does not give the directory its name.
type npyWriter struct {
	*npy.Writer
	temporary string
}

func (w *npyWriter) Close() (err error) {
	w.temporary, err = w.Finish()
	return err
}

// Unfinished implements [Output].
func (o *NPY) Unfinished() string { return "" }

// Begin implements [Output].
func (o *NPY) Begin(context.Context, Plan) (events.StoreWriter, error) {
	o.Release(false)
	writer, err := npy.Create(o.Name, npy.Options{Replace: o.Replace})
	if err != nil {
		return nil, o.explain(err)
	}
	o.writer = &npyWriter{Writer: writer}
	return o.writer, nil
}

func (o *NPY) explain(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return wholefile.Exists(o.Name, o.Remedy)
	}
	return err
}

// CanCheckpoint implements [Output].
func (o *NPY) CanCheckpoint() bool { return false }

// Continue implements [Output].
func (o *NPY) Continue(context.Context) (events.StoreWriter, error) {
	return nil, errors.ErrUnsupported
}

// Written implements [Output].
func (o *NPY) Written(context.Context) (Content, error) {
	written, err := npy.Open(o.writer.temporary, npy.ReadOptions{})
	if err != nil {
		return Content{}, wholefile.About(o.Name, err)
	}
	defer written.Close()
	return Content{Directory: o.writer.temporary, Size: written.Size()}, nil
}

// Commit implements [Output].
func (o *NPY) Commit(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return o.explain(o.writer.Writer.Close())
}

// Release implements [Output].
func (o *NPY) Release(bool) {
	if o.writer != nil {
		o.writer.Discard()
	}
}
