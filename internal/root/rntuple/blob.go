package rntuple

import (
	"fmt"
	"math"

	"github.com/zeebo/xxh3"

	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/rootfile"
	"example.org/root2h5/internal/root/zip"
)

// storage reads the blobs of one RNTuple: its envelopes and pages.
type storage struct {
	rootfile.File
	// maxKeySize is the size beyond which a blob is spread over several keys, or 0.
	maxKeySize int64
}

func (s *storage) isSpread(stored int64) bool { return s.maxKeySize > 0 && stored > s.maxKeySize }

// load returns the size bytes that a blob holds, in a buffer from the pool.
// If it is sealed, a checksum follows the bytes that its locator counts.
func (s *storage) load(l locator, size int64, sealed bool) ([]byte, error) {
	if l.stored < 0 || l.stored > min(s.Size, math.MaxInt-checksumSize) {
		return nil, fmt.Errorf("its %d bytes lie outside the file", l.stored)
	}
	stored := pool.Bytes.Get(int(l.extent(sealed)))
	err := s.readBlob(stored, l.at)
	if err == nil && sealed && xxh3.Hash(stored[:l.stored]) != le.Uint64(stored[l.stored:]) {
		err = errChecksum
	}
	if err == nil && l.stored == size {
		return stored[:size], nil
	}
	defer pool.Bytes.Put(stored)
	if err != nil {
		return nil, err
	}
	return zip.Decompress(stored[:l.stored], size)
}

// readBlob fills buf with a blob. If that takes several keys, the first ends with the positions of the others.
func (s *storage) readBlob(buf []byte, at int64) error {
	if !s.isSpread(int64(len(buf))) {
		return s.Read(buf, at)
	}
	const positionSize = 8
	keySize := int(s.maxKeySize)
	others := (len(buf) - 1) / keySize
	if len(buf)+others*positionSize > (others+1)*keySize {
		others++
	}
	first := keySize - others*positionSize
	if first < 0 || first+others*keySize < len(buf) {
		return fmt.Errorf("%d bytes cannot be spread over keys of %d", len(buf), keySize)
	}
	if err := s.Read(buf[:keySize], at); err != nil {
		return err
	}
	positions := frame{data: append([]byte(nil), buf[first:keySize]...), err: new(error)}
	for rest := buf[first:]; len(rest) > 0; {
		n := min(len(rest), keySize)
		if err := s.Read(rest[:n], positions.i64()); err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}
