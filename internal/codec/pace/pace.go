// Package pace lets a benchmark watch and slow down the codecs, to simulate more cores than it has.
package pace

// Direction tells decompressing from compressing.
type Direction int

// The directions.
const (
	Decompress Direction = iota
	Compress
)

// Hook is called, if not nil, as a codec starts on so many uncompressed bytes, and its result when the codec ends.
// It may be set only while no job runs.
var Hook func(direction Direction, bytes int) (end func())

// Start tells any Hook that a codec starts, and returns what to call when the codec ends.
func Start(direction Direction, bytes int) (end func()) {
	if Hook == nil {
		return func() {}
	}
	return Hook(direction, bytes)
}
