package hdf5io

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// Specification IV.A.2.g, "The Link Message", with IV.A.2.k, "The Group Info Message".

const (
	linkWidthMask  = 0x03
	linkHasOrder   = 0x04
	linkHasKind    = 0x08
	linkHasCharset = 0x10

	hardLink    = 0
	softLink    = 1
	charsetUTF8 = 1

	// maxNameSize leaves room in a message for what goes with a name.
	maxNameSize = 65000
)

type link struct {
	name    string
	kind    int
	address int64  // of a hard link's object
	target  string // the path that a soft link stands for
}

// checkName refuses what no attribute or link can be called.
func checkName(name string) error {
	if len(name) > maxNameSize {
		return fmt.Errorf("the name %.40q… is over %d bytes long", name, maxNameSize)
	}
	if name == "" || strings.ContainsRune(name, 0) {
		return fmt.Errorf("invalid name %q", name)
	}
	return nil
}

func checkLinkName(name string) error {
	if name == "." || strings.ContainsRune(name, '/') {
		return fmt.Errorf("invalid name %q", name)
	}
	return checkName(name)
}

// charset returns the character set to declare for a name: UTF-8 if it needs that, and else ASCII.
func charset(name string) byte {
	if utf8.ValidString(name) && utf8.RuneCountInString(name) < len(name) {
		return charsetUTF8
	}
	return 0
}

func appendHardLink(b []byte, name string, address int64) []byte {
	width := widthCode(len(name))
	if charset(name) == charsetUTF8 {
		b = append(b, 1, width|linkHasCharset, charsetUTF8)
	} else {
		b = append(b, 1, width)
	}
	b = append(appendSized(b, len(name), width), name...)
	return append64(b, address)
}

func decodeLink(c *cursor) link {
	var l link
	c.version("link", 1, 1)
	flags := c.u8()
	if flags&linkHasKind != 0 {
		l.kind = c.u8()
	}
	if flags&linkHasOrder != 0 {
		c.take(8)
	}
	if flags&linkHasCharset != 0 {
		c.take(1)
	}
	l.name = string(c.take(c.sized(flags & linkWidthMask)))
	switch l.kind {
	case hardLink:
		l.address = c.i64()
	case softLink:
		l.target = string(c.take(c.u16()))
	}
	l.check(c)
	return l
}

// check fails the cursor that the link came from, if there can be no such link.
func (l link) check(c *cursor) {
	if len(l.name) > maxNameSize {
		c.fail(unsupported("link name of over %d bytes", maxNameSize))
	} else if err := checkLinkName(l.name); err != nil {
		c.fail(malformed("%w", err))
	}
	if l.kind == softLink && l.target == "" {
		c.fail(malformed("the soft link %q is empty", l.name))
	}
}

// groupInfo has limits under which libhdf5, when it edits the file, keeps a group's links in the object header.
var groupInfo = func() []byte {
	const version, hasLimits = 0, 1
	const maxCompact, minDense = math.MaxUint16, math.MaxUint16 - 1
	return append16(append16([]byte{version, hasLimits}, maxCompact), minDense)
}()
