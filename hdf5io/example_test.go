package hdf5io_test

import (
	"encoding/binary"
	"fmt"
	"log"
	"os"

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
		Filters:   hdf5io.Filters{Shuffle: true, Deflate: 1},
	})
	check(err)
	check(points.SetAttr("unit", "cm"))
	rows, err := binary.Append(nil, binary.LittleEndian, [][2]float32{{1, 2}, {3, 4}, {5, 6}})
	check(err)
	check(points.Append(rows))
	check(w.Close())

	info, err := file.Stat()
	check(err)
	f, err := hdf5io.Open(file, info.Size())
	check(err)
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
