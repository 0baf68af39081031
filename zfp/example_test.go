package zfp_test

import (
	"encoding/binary"
	"fmt"
	"log"
	"math"

	"example.org/root2h5/zfp"
)

func Example() {
	var values []byte
	for y := range 64 {
		for x := range 64 {
			height := math.Sin(float64(x)/10) * math.Cos(float64(y)/10)
			values = binary.LittleEndian.AppendUint32(values, math.Float32bits(float32(height)))
		}
	}

	codec, err := zfp.New(zfp.Float32, []int{64, 64}, zfp.Accuracy(1e-3))
	if err != nil {
		log.Fatal(err)
	}
	stream, err := codec.Encode(nil, values)
	if err != nil {
		log.Fatal(err)
	}
	decoded, err := codec.Decode(nil, stream)
	if err != nil {
		log.Fatal(err)
	}
	worst, ok := codec.Check(values, decoded)
	fmt.Printf("%d bytes to %d, worst error %.1g, within the bound: %t\n", len(values), len(stream), worst, ok)
	// Output:
	// 16384 bytes to 3132, worst error 0.0003, within the bound: true
}
