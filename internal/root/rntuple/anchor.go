package rntuple

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/zeebo/xxh3"
)

// ErrPrerelease is the error for an RNTuple that was written before the format was settled.
var ErrPrerelease = fmt.Errorf(
	"the RNTuple has a format from before 1.0 (ROOT 6.34), which only the ROOT that wrote it can read: %w",
	errors.ErrUnsupported)

var errChecksum = errors.New("invalid checksum")

// The anchor's members lie between its byte count and class version, and its checksum.
const (
	anchorPrefix = 6
	checksumSize = 8
)

// anchor is the object in an RNTuple's key ("Anchor schema"). Unlike all else, it is big-endian.
type anchor struct {
	header, footer link
	maxKeySize     int64
}

func parseAnchor(record []byte) (anchor, error) {
	type place struct{ At, Stored, Size int64 }
	var a struct {
		Epoch, Major, Minor, Patch uint16
		Header, Footer             place
		MaxKeySize                 int64
	}
	if len(record) < anchorPrefix+2+checksumSize {
		return anchor{}, errors.New("the anchor is cut off")
	}
	members, checksum := cutChecksum(record[anchorPrefix:])
	if xxh3.Hash(members) != binary.BigEndian.Uint64(checksum) {
		return anchor{}, fmt.Errorf("anchor: %w", errChecksum)
	}
	if binary.BigEndian.Uint16(members) == 0 {
		return anchor{}, ErrPrerelease
	}
	if _, err := binary.Decode(members, binary.BigEndian, &a); err != nil {
		return anchor{}, errors.New("the anchor is cut off")
	}
	if a.Epoch != 1 {
		return anchor{}, fmt.Errorf("RNTuple format %d.%d.%d.%d: %w", a.Epoch, a.Major, a.Minor, a.Patch, errors.ErrUnsupported)
	}
	linkTo := func(p place) link { return link{locator{at: p.At, stored: p.Stored}, p.Size} }
	return anchor{header: linkTo(a.Header), footer: linkTo(a.Footer), maxKeySize: a.MaxKeySize}, nil
}

func cutChecksum(data []byte) (content, checksum []byte) {
	return data[:len(data)-checksumSize], data[len(data)-checksumSize:]
}
