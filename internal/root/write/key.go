package write

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"time"
)

const (
	// wideFrom is the first position that ROOT writes in 64 bits.
	wideFrom = 2_000_000_000
	// wideVersion is added to the version of a structure whose positions have 64 bits.
	wideVersion = 1000
	// maxRecord is the most that ROOT reads into one buffer.
	maxRecord = 1<<30 - 1<<16
)

// key starts every record of a file (io/doc/TFile/datarecord.md).
type key struct {
	class, name, title string
	// at is the record's position, and directory that of the directory which it belongs to.
	at, directory int64
	// size counts the object, and stored the object as it is compressed.
	size, stored int
	isWide       bool
	// extra counts the bytes that a basket adds to its key.
	extra int
}

// len returns the bytes of the key.
func (k *key) len() int {
	const fixed = 26
	n := fixed + textLen(k.class) + textLen(k.name) + textLen(k.title) + k.extra
	if k.isWide {
		return n + 8
	}
	return n
}

func (k *key) check() error {
	switch {
	case k.len() > math.MaxInt16:
		return fmt.Errorf("its key would have %d bytes of names, and ROOT's limit is %d", k.len(), math.MaxInt16)
	case k.size > maxRecord:
		return fmt.Errorf("it needs a record of %d bytes, and ROOT's limit is 1 GiB", k.size)
	}
	return nil
}

// fitTo gives the key a length, by shortening its title or adding spaces. It reports whether that is possible.
func (k *key) fitTo(length int) bool {
	const shortestLong = 255 + 5 // no text takes from 256 to 259 bytes
	title := k.title
	mustBeWide := k.isWide
	for _, k.isWide = range []bool{mustBeWide, true} {
		if k.len() == length {
			return true
		}
	}
	k.title = ""
	for _, k.isWide = range []bool{mustBeWide, true} {
		room := length - k.len()
		if room+1 >= shortestLong {
			room -= 4
		} else if room < 0 || room >= 255 {
			continue
		}
		k.title = (title + strings.Repeat(" ", room))[:room]
		return true
	}
	return false
}

// append writes the key, without what a basket adds.
func (k *key) append(b []byte, date uint32) []byte {
	const version, cycle = 4, 1
	b = binary.BigEndian.AppendUint32(b, uint32(k.len()+k.stored))
	b = appendVersion(b, version, k.isWide)
	b = binary.BigEndian.AppendUint32(b, uint32(k.size))
	b = binary.BigEndian.AppendUint32(b, date)
	b = binary.BigEndian.AppendUint16(b, uint16(k.len()))
	b = binary.BigEndian.AppendUint16(b, cycle)
	b = appendPosition(b, k.at, k.isWide)
	b = appendPosition(b, k.directory, k.isWide)
	return appendText(appendText(appendText(b, k.class), k.name), k.title)
}

func appendVersion(b []byte, version uint16, isWide bool) []byte {
	if isWide {
		version += wideVersion
	}
	return binary.BigEndian.AppendUint16(b, version)
}

func appendPosition(b []byte, at int64, isWide bool) []byte {
	if isWide {
		return binary.BigEndian.AppendUint64(b, uint64(at))
	}
	return binary.BigEndian.AppendUint32(b, uint32(at))
}

// longText, as the length of a string, says that the true length follows.
const longText = 255

func textLen(s string) int {
	if len(s) >= longText {
		return 5 + len(s)
	}
	return 1 + len(s)
}

func appendText(b []byte, s string) []byte {
	b = append(b, byte(min(len(s), longText)))
	if len(s) >= longText {
		b = binary.BigEndian.AppendUint32(b, uint32(len(s)))
	}
	return append(b, s...)
}

// keyTitle returns as much of a title as a key has room for. The object itself has the whole title.
func keyTitle(title string) string {
	const longest = 16000
	return title[:min(len(title), longest)]
}

// dateOf returns a time as a TDatime.
func dateOf(t time.Time) uint32 {
	return uint32((t.Year()-1995)<<26 | int(t.Month())<<22 | t.Day()<<17 | t.Hour()<<12 | t.Minute()<<6 | t.Second())
}
