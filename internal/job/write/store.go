package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/store/output"
	"example.org/root2h5/layout"
)

// Store is a kind of output.
type Store interface {
	// Extension ends the default name of an output.
	Extension() string
	// holdsSideTrees reports whether it can hold older cycles and attribute sets as trees.
	holdsSideTrees() bool
	// check refuses options that the store has no use for.
	check(o Options) error
	claim(ctx context.Context, team ranks.Team, name string, o Options) (output.Output, error)
}

// Stores has every store, by name.
var Stores = map[string]Store{"hdf5": hdf5Store{}, "npy": npyStore{}, "root": rootStore{}}

const forceOption = "Options.Force"

type hdf5Store struct{}

func (hdf5Store) Extension() string { return ".h5" }

func (hdf5Store) holdsSideTrees() bool { return true }

func (hdf5Store) check(o Options) error {
	switch {
	case o.Serializer != "" && o.Serializer != record.MessagePack && o.Serializer != record.ROOT:
		return fmt.Errorf("Options.Serializer is msgpack or root, not %q", o.Serializer)
	case o.Append && o.Layout == layout.Columns: // the layout is the output's, if that exists
		return cmp.Or(checkCompounds(o.Format), checkLossy(o))
	}
	return cmp.Or(checkSerializer(o.Format), checkCompounds(o.Format), checkLossy(o))
}

func checkSerializer(f record.Format) error {
	if f.Serializer != "" && !f.Layout.IsSerialized() {
		return fmt.Errorf("Options.Serializer needs Options.Layout products or packed: the %v layout has no serialized rows", f.Layout)
	}
	return nil
}

func (hdf5Store) claim(ctx context.Context, team ranks.Team, name string, o Options) (output.Output, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a directory, and the output has to be a file, as in %s", name, filepath.Join(name, "out.h5"))
	}
	claimed, err := output.ClaimHDF5(ctx, team, name, o.intent(), forceOption)
	if err != nil {
		return nil, err
	}
	claimed.Intercept = o.Intercept
	return claimed, nil
}

type npyStore struct{}

func (npyStore) Extension() string { return ".npy" }

func (npyStore) holdsSideTrees() bool { return true }

func (npyStore) check(o Options) error {
	switch {
	case o.Layout != layout.Columns:
		return fmt.Errorf("Options.Store npy holds only columns, so it cannot have Options.Layout %v", o.Layout)
	case len(o.Compounds) > 0:
		return errors.New("Options.Store npy holds only columns, so it cannot have Options.Compounds")
	case o.Compression.Compresses():
		return errors.New("Options.Store npy cannot have Options.Compression: numpy maps only files that are not compressed")
	case len(o.Lossy) > 0:
		return errors.New("Options.Store npy cannot have Options.Lossy: it compresses nothing, so a loss would gain nothing")
	case o.Append || o.Resume || o.HasRanks():
		return errors.New("Options.Store npy is written in one go by one rank, so it cannot have Options.Append, Options.Resume or ranks")
	case o.AtRoot:
		return errors.New("Options.Store npy cannot have Options.AtRoot: it has no links")
	case o.Chunk != 0:
		return errors.New("Options.Store npy cannot have Options.Chunk: an .npy file is one run of values")
	}
	return checkSerializer(o.Format)
}

func (npyStore) claim(_ context.Context, _ ranks.Team, name string, o Options) (output.Output, error) {
	return &output.NPY{Name: name, Replace: o.Force, Remedy: forceOption}, nil
}
