package simd

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

// permutations gives, for each function, the place in dst of each byte of n values in src.
var permutations = []struct {
	name  string
	run   func(dst, src []byte, size int)
	sizes []int
	place func(at, size, n int) int
}{
	{"Swap", Swap, []int{1, 2, 4, 8}, func(at, size, _ int) int { return at - at%size + size - 1 - at%size }},
	{"Shuffle", Shuffle, []int{1, 2, 3, 4, 8, 12, 16, 19}, func(at, size, n int) int { return at%size*n + at/size }},
	{"Unshuffle", Unshuffle, []int{1, 2, 3, 4, 8, 12, 16, 19}, func(at, size, n int) int { return at%n*size + at/n }},
}

func TestPermutationsAtEveryLengthAndAlignment(t *testing.T) {
	const longest = 4*vectorSize + 1
	data := noise(20*longest + 2*vectorSize)
	for _, p := range permutations {
		eachVersion(func(version string) {
			t.Run(p.name+"/"+version, func(t *testing.T) {
				for _, size := range p.sizes {
					for n := range longest + 1 {
						for offset := range vectorSize {
							src := data[offset*7%vectorSize:][:n*size]
							// The bytes around dst must survive.
							got := bytes.Repeat([]byte{0xa5}, len(src)+2*vectorSize)
							want := slices.Clone(got)
							for at, b := range src {
								want[offset+p.place(at, size, n)] = b
							}
							p.run(got[offset:][:len(src)], src, size)
							require.Equal(t, want, got, "%d values of size %d at offset %d", n, size, offset)
						}
					}
				}
			})
		})
	}
}

func TestAdler32(t *testing.T) {
	eachVersion(func(version string) {
		t.Run(version, func(t *testing.T) {
			// The largest bytes are the first to overflow a sum.
			for _, data := range [][]byte{noise(1 << 20), bytes.Repeat([]byte{0xff}, 1<<20)} {
				require.Equal(t, adler32.Checksum(data), Adler32(data))
				for n := range 9000 {
					part := data[n/vectorSize%vectorSize:][:n]
					require.Equal(t, adler32.Checksum(part), Adler32(part), "%d bytes", n)
				}
			}
		})
	})
}

func BenchmarkPermutations(b *testing.B) {
	for _, p := range permutations {
		for _, size := range []int{2, 4, 8} {
			for _, n := range []int{3, 12, 10000} {
				src, dst := noise(n*size), make([]byte, n*size)
				eachVersion(func(version string) {
					b.Run(fmt.Sprintf("%s/%dx%d/%s", p.name, n, size, version), func(b *testing.B) {
						b.SetBytes(int64(len(src)))
						for b.Loop() {
							p.run(dst, src, size)
						}
					})
				})
			}
		}
	}
}

func BenchmarkAdler32(b *testing.B) {
	data := noise(64 << 10)
	eachVersion(func(version string) {
		b.Run(version, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				Adler32(data)
			}
		})
	})
}

func TestRanksAtEveryLength(t *testing.T) {
	var keys, ranks [MostRanked]int64
	for i, word := range slices.Collect(slices.Chunk(noise(8*MostRanked), 8)) {
		keys[i] = int64(le.Uint64(word))
	}
	keys[5] = keys[2]
	eachVersion(func(version string) {
		for n := range MostRanked + 1 {
			Ranks(&ranks, &keys, n)
			sorted := slices.Sorted(slices.Values(keys[:n]))
			for i, key := range keys[:n] {
				require.EqualValues(t, slices.Index(sorted, key), ranks[i], "%s: key %d of %d", version, i, n)
			}
		}
	})
}

func TestFindAtEveryLengthAndPlace(t *testing.T) {
	const wanted = 0x80000100
	eachVersion(func(version string) {
		for n := range MostFound + 9 {
			data := slices.Repeat(binary.LittleEndian.AppendUint32(nil, wanted+1), n)
			want := uint64(0)
			require.Zero(t, Find(data, wanted), version)
			for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
				binary.LittleEndian.PutUint32(data[4*i:], wanted)
				want |= 1 << i
				require.Equal(t, want, Find(data, wanted), "%s: number %d of %d", version, i, n)
			}
		}
	})
}

func TestTablesAtEveryLengthAndFault(t *testing.T) {
	// The numbers pass 1<<31, where a signed comparison would go wrong.
	const first, origin = 1<<31 - 80, -4
	eachVersion(func(version string) {
		for n := range 40 {
			var table []byte
			want := []int64{}
			for i := range n {
				table = binary.BigEndian.AppendUint32(table, uint32(first+i/2*8))
				want = append(want, int64(first+i/2*8-origin)/4)
			}
			got := make([]int64, n)
			require.True(t, Rises(table), version)
			require.True(t, Divide(got, table, origin, 2), version)
			require.Equal(t, want, got, version)
			for i := 1; i < n; i++ {
				faulty := slices.Clone(table)
				binary.BigEndian.PutUint32(faulty[4*i:], binary.BigEndian.Uint32(table[4*i-4:])-1)
				require.False(t, Rises(faulty), "%s: number %d of %d", version, i, n)
				require.False(t, Divide(got, faulty, origin, 2), "%s: number %d of %d", version, i, n)
			}
		}
	})
}
