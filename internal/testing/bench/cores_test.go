package bench

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/codec/pace"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/filelist"
)

var (
	workers  = flag.Int("workers", 64, "the cores that BenchmarkManyCores simulates")
	slowdown = flag.Float64("slowdown", 200, "how many times longer BenchmarkManyCores makes each call of a codec")
	memory   = flag.Int64("memory", 0, "the budget of BenchmarkManyCores in MiB, if not the default for so many cores")
)

// BenchmarkManyCores simulates a machine with many cores. A first conversion measures the codecs. In a second, each call of
// a codec takes a simulated core, and sleeps for many times its measured length, so that all other work is nearly free.
//
// busy-% is the share of the cores' time that they slept. That shows where workers wait for memory, for an input or for
// each other. alone-ms is the time during which no codec ran, which is not slowed down: mostly opening the first input,
// and writing and syncing the metadata. On real cores it would add to codecs-ms, which is the rest of the simulated time.
func BenchmarkManyCores(b *testing.B) {
	inputs, _, err := filelist.Expand([]string{*input})
	require.NoError(b, err)
	output := filepath.Join(b.TempDir(), "out.h5")
	budget := job.DefaultMemoryFor(*workers)
	if *memory > 0 {
		budget = *memory << 20
	}
	convertWith := func(threads int, hook func(pace.Direction, int) func()) time.Duration {
		pace.Hook = hook
		defer func() { pace.Hook = nil }()
		// The slow clock must not bring on checkpoints, which a real job of this length would not take.
		options := convert.Options{Resources: convert.Resources{Threads: threads, Memory: budget}, Checkpoint: time.Hour}
		start := time.Now()
		_, err := convert.Convert(b.Context(), inputs, output, options)
		elapsed := time.Since(start)
		require.NoError(b, err)
		require.NoError(b, os.Remove(output))
		return elapsed
	}
	var speeds codecSpeeds
	convertWith(1, speeds.measure)
	for b.Loop() {
		m := &machine{speeds: &speeds, cores: make(chan struct{}, *workers)}
		elapsed := convertWith(*workers, m.simulate)
		b.ReportMetric(100*m.slept.Seconds()/elapsed.Seconds()/float64(*workers), "busy-%")
		b.ReportMetric(1000*(elapsed-m.occupied).Seconds(), "alone-ms")
		b.ReportMetric(1000*m.occupied.Seconds() / *slowdown, "codecs-ms")
	}
}

// codecSpeeds has the bytes and the time of all calls in each direction.
type codecSpeeds struct {
	mu    sync.Mutex
	bytes [2]int
	time  [2]time.Duration
}

func (s *codecSpeeds) measure(direction pace.Direction, bytes int) func() {
	start := time.Now()
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.bytes[direction] += bytes
		s.time[direction] += time.Since(start)
	}
}

type machine struct {
	speeds *codecSpeeds
	// cores has an item for each core that is taken.
	cores chan struct{}

	mu       sync.Mutex // guards the fields below
	sleepers int
	// slept is the sum over all cores, and occupied is the time during which any slept, both up to since.
	slept, occupied time.Duration
	since           time.Time
}

func (m *machine) simulate(direction pace.Direction, bytes int) func() {
	length := *slowdown * float64(m.speeds.time[direction]) * float64(bytes) / float64(max(1, m.speeds.bytes[direction]))
	// Timers are too coarse for a shorter sleep, so some such calls take the shortest one and the rest none.
	const shortest = float64(4 * time.Millisecond)
	if length < shortest*rand.Float64() {
		return func() {}
	}
	m.cores <- struct{}{}
	m.count(+1)
	time.Sleep(time.Duration(max(length, shortest)))
	m.count(-1)
	<-m.cores
	return func() {}
}

func (m *machine) count(change int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if m.sleepers > 0 {
		m.slept += time.Duration(m.sleepers) * now.Sub(m.since)
		m.occupied += now.Sub(m.since)
	}
	m.since = now
	m.sleepers += change
}
