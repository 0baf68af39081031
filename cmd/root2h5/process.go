package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"example.org/root2h5/convert"
)

var watchingCollector sync.Once

// limitProcess makes the Go runtime keep to the resources, which only a program, not a library, may ask of it.
func limitProcess(r convert.Resources) {
	// The runtime does not count the program's own code, and overshoots a little.
	const code = 24 << 20
	budget := r.Budget()
	debug.SetMemoryLimit(budget - budget/16 - code)
	// Every collection empties the pools of buffers, so there should be few until the limit is near.
	debug.SetGCPercent(400)
	if r.Threads > 0 {
		runtime.GOMAXPROCS(min(r.Threads, runtime.NumCPU())) // each one keeps buffers and encoders of its own
	}
	watchingCollector.Do(func() { go watchCollector() })
}

// watchCollector raises the limit when the job holds so much that the collector runs without pause, and frees nothing.
// The live heap alone would not show that, since it includes pooled buffers that the next collection frees.
func watchCollector() {
	const period = time.Second
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/cpu/classes/gc/total:cpu-seconds"}}
	before := 0.0
	for range time.Tick(period) {
		metrics.Read(samples)
		live := int64(samples[0].Value.Uint64())
		spent := samples[1].Value.Float64()
		limit := debug.SetMemoryLimit(-1)
		if busyCores := (spent - before) / period.Seconds(); live > limit/3*2 && busyCores > float64(runtime.GOMAXPROCS(0))/4 {
			debug.SetMemoryLimit(max(limit, live) / 2 * 3)
		}
		before = spent
	}
}
