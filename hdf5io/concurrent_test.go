package hdf5io

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// watchedReader calls a function before each read.
type watchedReader struct {
	io.ReaderAt
	before func()
}

func (r *watchedReader) ReadAt(b []byte, offset int64) (int, error) {
	r.before()
	return r.ReaderAt.ReadAt(b, offset)
}

// everyRead returns a call of each method that reads the sample.
func everyRead(f *File) map[string]func() (any, error) {
	root := f.Root()
	numbers, words := must(root.Dataset("alias")), must(root.Dataset("words"))
	return map[string]func() (any, error){
		"Open":  func() (any, error) { return nil, second(root.Open("grüppe/up/grüppe/cube")) },
		"Attr":  func() (any, error) { return root.Attr("long") },
		"Value": numbers.Value,
		"ReadAt": func() (any, error) {
			data := make([]byte, 80)
			return data, numbers.ReadAt(3, data)
		},
		"ReadSlab":       func() (any, error) { return readSlab(numbers, Slab{[]int64{1}, []int64{9}, []int64{5}}) },
		"ReadVarLen":     func() (any, error) { return readVarLen(words, 0, 3) },
		"ReadVarLenSlab": func() (any, error) { return readSlab(words, Slab{[]int64{0}, []int64{2}, []int64{2}}) },
	}
}

func second[T any](_ T, err error) error { return err }

func TestCloseWaitsForReads(t *testing.T) {
	m := sample(t, 50)
	for name, read := range everyRead(must(openBytes(m.data))) {
		want := must(read())
		r := &watchedReader{bytes.NewReader(m.data), func() {}}
		f := must(Open(r, int64(len(m.data))))
		read = everyRead(f)[name]

		// Close begins in the middle of the read, at its first use of the reader.
		closed := make(chan error, 1)
		beginClose := sync.OnceFunc(func() {
			go func() { closed <- f.Close() }()
			for second(f.Root().Open("")) == nil {
				runtime.Gosched()
			}
		})
		r.before = func() {
			beginClose()
			runtime.Gosched()
			assert.Empty(t, closed, name)
		}
		got, err := read()
		require.NoError(t, err, name)
		require.Equal(t, want, got, name)
		require.NoError(t, <-closed)
		require.ErrorIs(t, second(read()), fs.ErrClosed, name)
		require.ErrorIs(t, f.Close(), fs.ErrClosed)
	}
}

// raceClose closes a file twice at once, while goroutines read it in every way.
func raceClose(t *testing.T, f *File, afterClose func()) {
	var started, all sync.WaitGroup
	for name, read := range everyRead(f) {
		want := must(read())
		for range 3 {
			started.Add(1)
			all.Go(func() {
				got, err := read()
				for started.Done(); err == nil; got, err = read() {
					assert.Equal(t, want, got, name)
					runtime.Gosched()
				}
				assert.ErrorIs(t, err, fs.ErrClosed, name)
			})
		}
	}
	started.Wait()
	var successes atomic.Int32
	for range 2 {
		all.Go(func() {
			if f.Close() == nil {
				successes.Add(1)
			}
			afterClose()
		})
	}
	all.Wait()
	require.EqualValues(t, 1, successes.Load())
}

func TestReadersRaceClose(t *testing.T) {
	m := sample(t, 50)
	path := m.save(t)
	for range 20 {
		var closed atomic.Bool
		r := &watchedReader{bytes.NewReader(m.data), func() {
			runtime.Gosched()
			assert.False(t, closed.Load(), "a read after Close")
		}}
		raceClose(t, must(Open(r, int64(len(m.data)))), func() { closed.Store(true) })

		f := must(OpenFile(path))
		raceClose(t, f, func() {})
		require.ErrorIs(t, f.owned.Close(), fs.ErrClosed)
	}
}

func TestOpenFileErrors(t *testing.T) {
	require.ErrorIs(t, second(OpenFile(filepath.Join(t.TempDir(), "absent.h5"))), fs.ErrNotExist)
	path := (&image{data: []byte("text")}).save(t)
	_, err := OpenFile(path)
	require.ErrorIs(t, err, ErrMalformed)
	require.ErrorContains(t, err, path)
}

var benchmarkFiles = flag.String("files", "", "where BenchmarkConcurrentReads keeps its files, and uses those it finds")

const (
	benchmarkDatasets = 8
	benchmarkSize     = 64 << 20
)

// writeBenchmarkFile writes float32 values that are spread like transverse momenta.
func writeBenchmarkFile(b *testing.B, path string, compressed bool) {
	file := must(os.Create(path))
	w := NewWriter(file)
	r := rand.New(rand.NewPCG(1, 2))
	for i := range benchmarkDatasets {
		name, values := fmt.Sprint(i), sequence(benchmarkSize/4, func(int) float32 { return float32(20 + 30*r.ExpFloat64()) })
		if !compressed {
			must(w.Root().WriteDataset(name, values))
			continue
		}
		spec := DatasetSpec{Type: Float32, ChunkRows: 1 << 16, Filters: Filters{Shuffle: true, Compression: Compression{Deflate, 1}}}
		require.NoError(b, must(w.Root().CreateDataset(name, spec)).Append(encode(values)))
	}
	require.NoError(b, errors.Join(w.Close(), file.Sync(), file.Close()))
}

// BenchmarkConcurrentReads shares out the datasets of one open file. testdata/time_h5py.py does the same with h5py.
func BenchmarkConcurrentReads(b *testing.B) {
	directory := cmp.Or(*benchmarkFiles, b.TempDir())
	require.NoError(b, os.MkdirAll(directory, 0o750))
	for _, name := range []string{"plain", "compressed"} {
		b.Run(name, func(b *testing.B) {
			path := filepath.Join(directory, name+".h5")
			if _, err := os.Stat(path); err != nil {
				writeBenchmarkFile(b, path, name == "compressed")
			}
			f := must(OpenFile(path))
			defer f.Close()
			for _, goroutines := range []int{1, 2} {
				b.Run(fmt.Sprint("goroutines=", goroutines), func(b *testing.B) { benchmarkReads(b, f.Root(), goroutines) })
			}
		})
	}
}

func benchmarkReads(b *testing.B, root *Group, goroutines int) {
	datasets := sequence(benchmarkDatasets, func(i int) *Dataset { return must(root.Dataset(fmt.Sprint(i))) })
	buffers := sequence(goroutines, func(int) []byte { return make([]byte, benchmarkSize) })
	readAll := func() {
		var readers errgroup.Group
		for first, buffer := range buffers {
			readers.Go(func() (err error) {
				for i := first; err == nil && i < len(datasets); i += goroutines {
					err = datasets[i].ReadAt(0, buffer)
				}
				return err
			})
		}
		require.NoError(b, readers.Wait())
	}
	readAll() // to warm the buffers and the page cache
	b.SetBytes(benchmarkDatasets * benchmarkSize)
	b.ReportAllocs()
	for b.Loop() {
		readAll()
	}
}
