package connector_test

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/connector"
	"example.org/root2h5/connector/connectortest"
	"example.org/root2h5/connector/npy"
	"example.org/root2h5/events"
	"example.org/root2h5/layout"
)

type store = connectortest.Store

// image is a file in memory, as the offset of each write with its bytes.
type image struct {
	mu     sync.Mutex
	writes []func(file []byte)
	size   int64
}

func (m *image) WriteAt(p []byte, at int64) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p = bytes.Clone(p)
	m.writes, m.size = append(m.writes, func(file []byte) { copy(file[at:], p) }), max(m.size, at+int64(len(p)))
	return len(p), nil
}

func (m *image) open() (events.StoreReader, error) {
	file := make([]byte, m.size)
	for _, write := range m.writes {
		write(file)
	}
	return layout.Open(bytes.NewReader(file), m.size, layout.ReadOptions{})
}

func inImage(l layout.Layout) store {
	m := new(image)
	return store{Writer: layout.NewWriter(m, layout.Options{Layout: l, Compression: layout.DefaultCompression, ChunkBytes: 4096}), Open: m.open}
}

func inFile(t *testing.T, l layout.Layout) store {
	f, err := os.Create(filepath.Join(t.TempDir(), "events.h5"))
	require.NoError(t, err)
	t.Cleanup(func() { f.Close() })
	return store{Writer: layout.NewWriter(f, layout.Options{Layout: l}), Open: func() (events.StoreReader, error) {
		info, err := f.Stat()
		require.NoError(t, err)
		return layout.Open(f, info.Size(), layout.ReadOptions{})
	}}
}

func inNPY(t *testing.T) store {
	name := filepath.Join(t.TempDir(), "events.npy")
	w, err := npy.Create(name, npy.Options{})
	require.NoError(t, err)
	t.Cleanup(w.Discard)
	return store{Writer: w, Open: func() (events.StoreReader, error) {
		d, err := npy.Open(name, npy.ReadOptions{})
		require.NoError(t, err)
		t.Cleanup(func() { d.Close() })
		return d, nil
	}}
}

func through(s store, w events.StoreWriter, wrap func(events.StoreReader) events.StoreReader) store {
	return store{Writer: w, Open: func() (events.StoreReader, error) {
		r, err := s.Open()
		if err != nil {
			return nil, err
		}
		return wrap(r), nil
	}}
}

func traced(s store) store {
	trace := new(connector.Trace)
	return through(s, trace.Writer("write", s.Writer), func(r events.StoreReader) events.StoreReader { return trace.Reader("read", r) })
}

func cached(s store, budget int64) store {
	return through(s, connector.Buffer(s.Writer, budget), connector.NewCache(budget).Reader)
}

func mirrored(first, second store, toRead int) store {
	return store{Writer: connector.Mirror(first.Writer, second.Writer), Open: []store{first, second}[toRead].Open}
}

func TestEveryConnectorConforms(t *testing.T) {
	columns, products := layout.Columns, layout.Products
	for name, create := range map[string]func(*testing.T) store{
		"HDF5 file, columns":   func(t *testing.T) store { return inFile(t, columns) },
		"HDF5 file, products":  func(t *testing.T) store { return inFile(t, products) },
		"HDF5 image, columns":  func(*testing.T) store { return inImage(columns) },
		"HDF5 image, products": func(*testing.T) store { return inImage(products) },
		"HDF5 image, packed":   func(*testing.T) store { return inImage(layout.Packed) },
		"npy":                  inNPY,
		"trace":                func(*testing.T) store { return traced(inImage(columns)) },
		"small cache":          func(*testing.T) store { return cached(inImage(columns), 8<<10) },
		"large cache":          func(*testing.T) store { return cached(inImage(columns), 64<<20) },
		"first of a mirror":    func(*testing.T) store { return mirrored(inImage(columns), inImage(products), 0) },
		"second of a mirror":   func(*testing.T) store { return mirrored(inImage(products), inImage(columns), 1) },
		"stack": func(t *testing.T) store {
			return traced(cached(mirrored(inImage(products), traced(inNPY(t)), 1), 1<<20))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			require.NoError(t, connectortest.CheckStore(func() (store, error) { return create(t), nil }))
		})
	}
}
