package hdf5io_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"sync"

	"example.org/root2h5/hdf5io"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func Example() {
	file, err := os.CreateTemp("", "*.h5")
	check(err)
	defer os.Remove(file.Name())
	defer file.Close()

	w := hdf5io.NewWriter(file)
	run, err := w.Root().CreateGroup("run")
	check(err)
	points, err := run.CreateDataset("points", hdf5io.DatasetSpec{
		Type:      hdf5io.Float32,
		Dims:      []int64{2},
		ChunkRows: 4096,
		Filters:   hdf5io.Filters{Shuffle: true, Compression: hdf5io.Compression{Codec: hdf5io.Deflate, Level: 1}},
	})
	check(err)
	check(points.SetAttr("unit", "cm"))
	rows, err := binary.Append(nil, binary.LittleEndian, [][2]float32{{1, 2}, {3, 4}, {5, 6}})
	check(err)
	check(points.Append(rows))
	check(w.Close())

	f, err := hdf5io.OpenFile(file.Name())
	check(err)
	defer f.Close()
	d, err := f.Root().Dataset("run/points")
	check(err)
	unit, err := d.Attr("unit")
	check(err)
	row := make([]byte, d.RowSize())
	check(d.ReadAt(2, row))
	var point [2]float32
	_, err = binary.Decode(row, binary.LittleEndian, &point)
	check(err)
	fmt.Println(d.Type(), d.Shape(), point, unit)
	// Output: float32 [3 2] [5 6] cm
}

// openGrid returns a file and its dataset, which has 3 rows of 4 bytes, which count from 0 to 11.
func openGrid() (*hdf5io.File, *hdf5io.Dataset) {
	file, err := os.CreateTemp("", "*.h5")
	check(err)
	defer os.Remove(file.Name())
	defer file.Close()
	w := hdf5io.NewWriter(file)
	_, err = w.Root().WriteDataset("grid", hdf5io.Array{
		Type: hdf5io.Uint8, Shape: []int64{3, 4}, Data: []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11},
	})
	check(errors.Join(err, w.Close()))
	f, err := hdf5io.OpenFile(file.Name())
	check(err)
	grid, err := f.Root().Dataset("grid")
	check(err)
	return f, grid
}

func ExampleDataset_ReadSlab() {
	f, grid := openGrid()
	defer f.Close()

	// In numpy this is grid[1:3, 0:4:2].
	values := make([]byte, 2*2)
	check(grid.ReadSlab(hdf5io.Slab{Start: []int64{1, 0}, Count: []int64{2, 2}, Stride: []int64{1, 2}}, values))
	fmt.Printf("%d\n", values)
	// Output: [4 6 8 10]
}

func ExampleFile_Close() {
	f, grid := openGrid()

	var rows [3][4]byte
	var readers sync.WaitGroup
	for i := range rows {
		readers.Go(func() { check(grid.ReadAt(int64(i), rows[i][:])) })
	}
	readers.Wait()
	check(f.Close())

	_, err := grid.Value()
	fmt.Println(rows, errors.Is(err, fs.ErrClosed))
	// Output: [[0 1 2 3] [4 5 6 7] [8 9 10 11]] true
}
