package wire

import (
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// symmetricMatrixItem returns the T of TMatrixTSym<T>, or nothing for another class.
func symmetricMatrixItem(class string) string {
	if base, args := template(class); base == "TMatrixTSym" && numberCodes[args[0]] != 0 {
		return args[0]
	}
	return ""
}

// symmetricMatrix adds the members of a TMatrixTSym, which is written as its base class and then its upper triangle.
// Its fElements are the whole matrix, row by row, as in a TMatrixT.
func (k *Compiler) symmetricMatrix(r *Record, itemType string, at site) Codec {
	base := k.object(r, "TMatrixTBase<"+itemType+">", nil, at)
	item := Number(itemType, "")
	rows := r.Counter("fNrows")
	field := r.Add("fElements", schema.ListOf(item.Type))
	return oneByOne{func(c *Cursor, record *events.Column) {
		elements := &record.Children[field]
		base.Decode(c, record, 1)
		if c.err != nil || rows < 0 {
			c.Failf("the size of the matrix is not described")
			return
		}
		n := int(max(0, record.Children[rows].Int(len(elements.Ends))))
		values := elements.Items()
		first := int(elements.Total())
		for row := 0; row < n && c.err == nil; row++ {
			for column := range row {
				mirror := values.Grow(item.Type.Width())
				copy(mirror, values.Data[(first+column*n+row)*len(mirror):])
			}
			item.Decode(c, values, n-row)
		}
		elements.End(n * n)
	}, encodeSymmetric(base, item.Codec, rows, field)}
}
