package rntuple

import (
	"io"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
)

func rowsOf(whole []events.Column, entries events.Range) []events.Column {
	rows := make([]events.Column, len(whole))
	for i := range whole {
		rows[i] = events.NewColumn(whole[i].Type)
		rows[i].AppendRows(&whole[i], int(entries.Start), int(entries.End))
	}
	return rows
}

func TestRangesStartAndEndAnywhere(t *testing.T) {
	for _, name := range allFixtures {
		t.Run(name, func(t *testing.T) {
			s := load(t, name).settled(t)
			whole := readWhole(t, s)
			var ranges []events.Range
			for end := range s.schema.Entries + 1 {
				for start := range end + 1 {
					ranges = append(ranges, events.Range{Start: start, End: end})
				}
			}
			rand.New(rand.NewPCG(1, 2)).Shuffle(len(ranges), func(i, k int) { ranges[i], ranges[k] = ranges[k], ranges[i] })

			// One reader takes them all, so that each finds whatever the last one left.
			r, b := s.NewReader(everyProduct(s)), events.NewBatch(s.schema, everyProduct(s))
			defer r.Close()
			for _, entries := range ranges {
				b.Reset(entries)
				require.NoError(t, r.Read(b))
				eventstest.RequireEqual(t, rowsOf(whole, entries), b.Columns)
			}
		})
	}
}

func TestReadersRunConcurrently(t *testing.T) {
	s := load(t, "types_zstd").settled(t)
	var results [4][]events.Column
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			var err error
			results[i], err = read(s, everyEntry(s), everyProduct(s)...)
			assert.NoError(t, err)
		})
	}
	group.Wait()
	for _, got := range results {
		eventstest.RequireEqual(t, readWhole(t, load(t, "types_none").settled(t)), got)
	}
}

// spy counts the reads of each run of bytes.
type spy struct {
	io.ReaderAt
	reads map[locator]int
}

func (s spy) ReadAt(buf []byte, at int64) (int, error) {
	s.reads[locator{at, int64(len(buf))}]++
	return s.ReaderAt.ReadAt(buf, at)
}

func TestStreamsNameEveryPageAndEachIsReadOnce(t *testing.T) {
	for _, name := range append([]string{"types_zstd"}, bareFixtures...) {
		s := load(t, name).settled(t)
		file := spy{s.storage.Reader, map[locator]int{}}
		s.storage.Reader = file
		for i, p := range s.schema.Products {
			want := map[locator]int{}
			for _, stream := range s.Streams(i) {
				assert.Equal(t, p.Entries, stream[len(stream)-1].End, p.Name)
				for k, segment := range stream {
					assert.LessOrEqual(t, stream[max(0, k-1)].End, segment.End, p.Name)
					if segment.Stored > 0 {
						want[locator{segment.At, segment.Stored}]++
					}
				}
			}
			clear(file.reads)
			r, b := s.NewReader([]int{i}), events.NewBatch(s.schema, []int{i})
			for entry := range p.Entries {
				b.Reset(events.Range{Start: entry, End: entry + 1})
				require.NoError(t, r.Read(b))
			}
			assert.Equal(t, want, file.reads, "%s: %s", name, p.Name)
		}
	}
}

func TestSpreadPagesHaveNoPosition(t *testing.T) {
	s := load(t, "spread").settled(t)
	assert.Equal(t, []events.Stream{{{End: 30, Bytes: 390, Stored: 398}}}, s.Streams(productNamed(t, s, "tight")))
}

func TestProjectionsShareTheirPages(t *testing.T) {
	s := load(t, "projected").settled(t)
	file := spy{s.storage.Reader, map[locator]int{}}
	s.storage.Reader = file
	_, err := read(s, everyEntry(s), s.schema.Groups()[0]...)
	require.NoError(t, err)
	require.NotEmpty(t, file.reads)
	for page, times := range file.reads {
		assert.Equal(t, 1, times, page)
	}
}

func BenchmarkRead(b *testing.B) {
	s := load(b, "types_zstd").settled(b)
	r, batch := s.NewReader(everyProduct(s)), events.NewBatch(s.schema, everyProduct(s))
	b.ReportAllocs()
	for b.Loop() {
		batch.Reset(everyEntry(s))
		if err := r.Read(batch); err != nil {
			b.Fatal(err)
		}
	}
}
