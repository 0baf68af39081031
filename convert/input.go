package convert

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/rootio"
)

// input is a ROOT file or a conversion, seen as its trees and objects.
type input struct {
	*storage
	// One of root and stored is set.
	root   *rootio.File
	stored *conversion
	keys   []key
}

func (in *input) Close() error {
	if in.stored != nil {
		in.stored.Close()
	}
	return in.storage.Close()
}

// key is one thing in a file. It is a tree, an object, or neither, and then it cannot be converted.
type key struct {
	// names are its directories and then its name, and path is the same with slashes.
	names              []string
	path, class, title string
	// bytes is about what an object takes in memory.
	bytes       int64
	unreadable  string // why it is neither, if not for its class
	openTree    func() (events.Source, error)
	readObject  func() (*events.Object, []*rootio.Key, error) // with what is attached to it
	olderCycles []int
}

func pathOf(names []string) string { return strings.Join(names, "/") }

// openROOT opens a file that has to be a ROOT file.
func openROOT(ctx context.Context, name string, recovering bool) (*input, error) {
	return open(ctx, name, func(in *input) error {
		if in.directory != "" {
			return fmt.Errorf("%s: it is a directory, not a ROOT file", in.name)
		}
		if in.isConversion() {
			return fmt.Errorf("%s: %w: it is an HDF5 file", in.name, rootio.ErrNotROOT)
		}
		return in.readROOT(recovering)
	})
}

var errNotHDF5 = errors.New("not an HDF5 file")

// openOutput opens a file or directory that has to be one of ours.
func openOutput(ctx context.Context, name string) (*input, error) {
	return open(ctx, name, func(in *input) error {
		if !in.isConversion() {
			return fmt.Errorf("%s: %w", in.name, errNotHDF5)
		}
		return in.readConversion()
	})
}

func openEither(ctx context.Context, name string, recovering bool) (*input, error) {
	return open(ctx, name, func(in *input) error {
		if in.isConversion() {
			return in.readConversion()
		}
		return in.readROOT(recovering)
	})
}

func open(ctx context.Context, name string, read func(*input) error) (*input, error) {
	s, err := openStorage(ctx, name)
	if err != nil {
		return nil, err
	}
	in := &input{storage: s}
	if err := read(in); err != nil {
		defer s.Close()
		return nil, s.conclude(err)
	}
	return in, nil
}

func (in *input) readROOT(recovering bool) (err error) {
	in.root, err = rootio.Open(in, in.size, in.name, rootio.Options{Recover: recovering, Unsettled: true})
	if errors.Is(err, rootio.ErrIncomplete) && !recovering {
		return fmt.Errorf("%w; --recover saves every complete entry", err)
	}
	if err != nil {
		return err
	}
	for _, k := range in.root.Keys {
		entry := key{names: k.Path, path: k.String(), class: k.Class, title: k.Title, unreadable: k.Unreadable, olderCycles: k.OlderCycles}
		if in.root.IsTree(k) {
			entry.openTree = func() (events.Source, error) { return in.root.Tree(k) }
		} else if in.root.IsObject(k) {
			entry.bytes = 2 * k.Size() // a histogram is held both with and without its flow bins
			entry.readObject = func() (*events.Object, []*rootio.Key, error) { return in.root.ObjectWithAttachments(k) }
		}
		in.keys = append(in.keys, entry)
	}
	return nil
}

func (in *input) readConversion() (err error) {
	if in.directory == "" && in.remote == nil {
		in.stamp = "" // an append leaves alone all that an open reader can see
	}
	in.stored, err = in.openConversion(false)
	if err != nil {
		return err
	}
	for _, tree := range in.stored.Trees() {
		in.keys = append(in.keys, key{
			path: pathOf(tree.Schema().Path), openTree: func() (events.Source, error) { return tree, nil },
		})
	}
	for _, object := range in.stored.Objects() {
		in.keys = append(in.keys, key{
			names: object.Path, path: pathOf(object.Path), class: object.Class, title: object.Title, bytes: object.Bytes,
			readObject: func() (*events.Object, []*rootio.Key, error) {
				read, err := object.Read()
				return read, nil, err
			},
		})
	}
	return nil
}

// about names the file in an error from reading it. Package rootio has done so already.
func (in *input) about(err error) error {
	if err == nil || in.root != nil {
		return err
	}
	return aboutFile(in.name, err)
}
