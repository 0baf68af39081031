package root2h5

import (
	"slices"
	"sync"
)

// memoryFile is a file that is written in memory, from several goroutines.
type memoryFile struct {
	mu   sync.Mutex // guards data
	data []byte
}

func (m *memoryFile) WriteAt(p []byte, at int64) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	end := int(at) + len(p)
	if end > cap(m.data) {
		m.data = slices.Grow(m.data, max(end-len(m.data), len(m.data)))
	}
	m.data = m.data[:max(end, len(m.data))]
	return copy(m.data[at:], p), nil
}
