package npy

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"example.org/root2h5/schema"
)

const (
	magic     = "\x93NUMPY\x01\x00"
	alignment = 64
	// lengthDigits is the room for the length of the first axis, which gives a header the same size for any length.
	lengthDigits = 21
)

// header returns the start of the file, in version 1.0 of NumPy's format. The rows follow it.
func (f *file) header(rows int64) []byte {
	var axes []string
	if !f.single {
		axes = append(axes, strconv.FormatInt(rows, 10))
	}
	for _, d := range f.Row.Dims {
		axes = append(axes, strconv.Itoa(d))
	}
	shape := strings.Join(axes, ", ")
	if len(axes) == 1 {
		shape += ","
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", dtype(f.Row.Kind), shape)
	if len(axes) > 0 {
		text += strings.Repeat(" ", lengthDigits-len(axes[0]))
	}
	unpadded := len(magic) + 2 + len(text) + len("\n")
	text += strings.Repeat(" ", alignment-unpadded%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(text))), text...)
}

func dtype(kind schema.Kind) string {
	order := '<'
	letter := 'u'
	if kind.Size() == 1 {
		order = '|'
	}
	switch {
	case kind == schema.Bool:
		letter = 'b'
	case kind.IsFloat():
		letter = 'f'
	case kind.IsSigned():
		letter = 'i'
	}
	return fmt.Sprintf("%c%c%d", order, letter, kind.Size())
}
