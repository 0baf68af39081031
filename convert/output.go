package convert

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"example.org/root2h5/connector/npy"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/wholefile"
	"example.org/root2h5/layout"
)

// DefaultOutput returns the name for an input's conversion: its own, ending in .h5 or .npy, in the current directory.
func DefaultOutput(input string, store Store) string {
	if remote.IsURL(input) {
		input = path.Base(remote.Redact(input))
	}
	return strings.TrimSuffix(filepath.Base(input), ".root") + stores[store].extension
}

// destination is an output that has a temporary name.
type destination interface {
	// start throws away whatever has been written, and returns a store whose Close does not give it its name.
	start() (events.StoreWriter, error)
	// written returns what that store has completed.
	written() (*storage, error)
	Commit() error
	Discard()
}

func createOutput(name, input string, options Options) (destination, error) {
	if remote.IsURL(name) {
		return nil, fmt.Errorf("%s: the output has to be a local file", remote.Redact(name))
	}
	if existing, err := os.Stat(name); err == nil {
		if source, _ := os.Stat(input); os.SameFile(existing, source) {
			return nil, fmt.Errorf("%s is the input, which is never replaced", name)
		}
	}
	if options.Store == NPY {
		d := &npyOutput{name: name, force: options.Force}
		return d, d.create()
	}
	f, err := wholefile.Create(name, options.Force, forceFlag)
	return hdf5Output{f, name, options.layout()}, err
}

const forceFlag = "--force"

type hdf5Output struct {
	*wholefile.File
	name    string
	options layout.Options
}

func (o hdf5Output) start() (events.StoreWriter, error) {
	if err := o.Temporary.Truncate(0); err != nil {
		return nil, aboutFile(o.name, err)
	}
	return layout.NewWriter(o.File, o.options), nil
}

func (o hdf5Output) written() (*storage, error) {
	info, err := o.Temporary.Stat()
	if err != nil {
		return nil, aboutFile(o.name, err)
	}
	return &storage{ReaderAt: o.Temporary, name: o.name, size: info.Size()}, nil
}

type npyOutput struct {
	*npy.Writer
	name, temporary string
	force, started  bool
}

func (o *npyOutput) create() error {
	w, err := npy.Create(o.name, npy.Options{Replace: o.force})
	if err == nil {
		o.Writer = w
	}
	return o.explain(err)
}

func (o *npyOutput) explain(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return wholefile.Exists(o.name, forceFlag)
	}
	return err
}

func (o *npyOutput) start() (events.StoreWriter, error) {
	if !o.started {
		o.started = true
		return o, nil
	}
	o.Discard()
	return o, o.create()
}

func (o *npyOutput) Close() (err error) {
	o.temporary, err = o.Finish()
	return err
}

func (o *npyOutput) written() (*storage, error) {
	s := &storage{name: o.name, directory: o.temporary}
	measured, err := s.openConversion(false)
	if err != nil {
		return nil, err
	}
	return s, measured.Close()
}

func (o *npyOutput) Commit() error { return o.explain(o.Writer.Close()) }
