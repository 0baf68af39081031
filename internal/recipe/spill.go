package recipe

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io"
	"runtime"
	"sync"
	"weak"

	"example.org/root2h5/internal/store/wholefile"
)

// Spill bounds the memory of the masks of many plans. Masks that do not fit go to a temporary file, and are read again
// whenever their input is. It is safe for concurrent use.
type Spill struct {
	mu sync.Mutex // guards the fields below
	// room is the bytes that are left for masks in memory.
	room int64
	file *wholefile.Scratch
	size int64
	err  error
}

// NewSpill returns a spill that leaves so many bytes of masks in memory. Its file, in dir, lasts as long as its plans.
func NewSpill(memory int64, dir string) *Spill {
	s := &Spill{room: memory, file: &wholefile.Scratch{Dir: dir}}
	runtime.AddCleanup(s, (*wholefile.Scratch).Close, s.file)
	return s
}

// spilledMasks is masks on disk.
type spilledMasks struct {
	spill *Spill
	data  *io.SectionReader
	// loaded has the masks until the next collection of garbage. The spill's lock guards it.
	loaded weak.Pointer[Masks]
}

// Add takes the masks of a measured plan, which can then no longer be sent to other ranks.
func (s *Spill) Add(p *Plan) error {
	if p == nil || p.Masks == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if size := p.Masks.bytes(); size <= s.room {
		s.room -= size
		return nil
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(p.Masks); err != nil {
		return err
	}
	if _, err := s.file.WriteAt(encoded.Bytes(), s.size); err != nil {
		return err
	}
	p.spilled = &spilledMasks{spill: s, data: io.NewSectionReader(s.file, s.size, int64(encoded.Len()))}
	s.size += int64(encoded.Len())
	p.Masks = nil
	return nil
}

// Err returns the first failure to read masks back.
func (s *Spill) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (m *Masks) bytes() int64 {
	bits := int64(len(m.Splits)) * m.Rows.Rows()
	for _, level := range m.Rows.Levels {
		bits += level.Kept.Entries().Len()
		if level.Starts != nil {
			bits += level.Starts.Entries().Len()
		}
	}
	return bits / 8
}

// masks returns nil if the tree keeps its entries as they are.
func (p *Plan) masks() (*Masks, error) {
	if p == nil {
		return nil, nil
	}
	if p.spilled == nil {
		return p.Masks, nil
	}
	s := p.spilled.spill
	s.mu.Lock()
	defer s.mu.Unlock()
	if masks := p.spilled.loaded.Value(); masks != nil {
		return masks, nil
	}
	masks := new(Masks)
	data := p.spilled.data
	if err := gob.NewDecoder(io.NewSectionReader(data, 0, data.Size())).Decode(masks); err != nil {
		s.err = fmt.Errorf("reading the masks of a recipe from a temporary file: %w", err)
		return nil, s.err
	}
	p.spilled.loaded = weak.Make(masks)
	return masks, nil
}
