package collective_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"example.org/root2h5"
	"example.org/root2h5/collective"
	"example.org/root2h5/layout"
	"example.org/root2h5/mpi"
)

type Event struct {
	Rank int32
	Pt   []float32
}

// writeOwnEvents is what each rank runs. Under mpirun or srun, its Comm comes from mpi.Join.
func writeOwnEvents(ctx context.Context, comm mpi.Comm, path string) error {
	// No rank truncates the file, which another may have begun.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	store := collective.Create(ctx, comm, file, collective.Options{File: layout.Options{Compression: layout.DefaultCompression}})
	w, err := root2h5.NewWriter[Event](store.AddTree)
	if err != nil {
		return err
	}
	defer w.Discard()
	for i := range comm.Rank() { // rank 0 has no events
		if err := w.Write(&Event{Rank: int32(comm.Rank()), Pt: []float32{20, 45.5}[:i+1]}); err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	return store.Close()
}

func printEvents(ctx context.Context, file *root2h5.File) error {
	defer file.Close()
	for event, err := range root2h5.Events[Event](ctx, file) {
		if err != nil {
			return err
		}
		fmt.Println(event.Rank, event.Pt)
	}
	return nil
}

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "events.h5")

	if err := mpi.Run(ctx, 3, func(comm mpi.Comm) error { return writeOwnEvents(ctx, comm, path) }); err != nil {
		log.Panic(err)
	}

	file, err := root2h5.Open(path)
	if err == nil {
		err = printEvents(ctx, file)
	}
	if err != nil {
		log.Panic(err)
	}
	// Output:
	// 1 [20]
	// 2 [20]
	// 2 [20 45.5]
}

// Events pass from one rank to another as the image of an HDF5 file, which never touches a disk.
func Example_fileImage() {
	ctx := context.Background()
	send := func(comm mpi.Comm) error {
		var image []byte
		w, err := root2h5.CreateImage[Event](&image)
		if err != nil {
			return err
		}
		if err := w.Write(&Event{Rank: 1, Pt: []float32{30, 12.5}}); err != nil {
			return err
		}
		if err := w.Close(); err != nil {
			return err
		}
		return comm.Send(ctx, 0, image)
	}
	receive := func(comm mpi.Comm) error {
		image, err := comm.Receive(ctx, 1)
		if err != nil {
			return err
		}
		file, err := root2h5.OpenImage(image)
		if err != nil {
			return err
		}
		return printEvents(ctx, file)
	}
	err := mpi.Run(ctx, 2, func(comm mpi.Comm) error {
		if comm.Rank() == 1 {
			return send(comm)
		}
		return receive(comm)
	})
	if err != nil {
		log.Panic(err)
	}
	// Output: 1 [30 12.5]
}
