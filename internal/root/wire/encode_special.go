package wire

import "example.org/root2h5/events"

func encodeText(w *writer, col *events.Column, row int) { w.text(col.Bytes(row)) }

func encodeCharStar(w *writer, col *events.Column, row int) {
	w.count(len(col.Bytes(row)))
	w.bytes(col.Bytes(row))
}

func encodeOpaque(w *writer, col *events.Column, row int) { w.bytes(col.Bytes(row)) }

// tobjectHead writes what precedes the bits of a TObject, which has a version and no byte count.
func (w *writer) tobjectHead(id uint32) {
	w.u16(1)
	w.u32(id)
}

func (w *writer) bits(bits uint32, process uint16) {
	w.u32(bits)
	if bits&isReferencedBit != 0 {
		w.u16(process)
	}
}

func (w *writer) tobject(id, bits uint32, process uint16) {
	w.tobjectHead(id)
	w.bits(bits, process)
}

// encodeBits is the inverse of statusBits, whose first member is field.
func encodeBits(field int, keepsProcess bool) encodeOne {
	return func(w *writer, record *events.Column, row int) {
		var process uint16
		if keepsProcess {
			process = get16(&record.Children[field+1], row)
		}
		w.bits(get32(&record.Children[field], row), process)
	}
}

// encodeRef is the inverse of ref, whose first member is field.
func encodeRef(field int, keepsUUID bool) encodeOne {
	return func(w *writer, record *events.Column, row int) {
		fields := record.Children[field:]
		bits := get32(&fields[1], row)
		w.tobject(get32(&fields[0], row), bits, 0)
		switch {
		case bits&hasUUIDBit == 0:
			w.u16(get16(&fields[2], row))
		case keepsUUID:
			w.text(fields[3].Bytes(row))
		default:
			w.text(nil)
		}
	}
}

// encodeRefArray is the inverse of refArray, whose first member is field.
func encodeRefArray(field int, ids Codec) encodeOne {
	return func(w *writer, record *events.Column, row int) {
		fields := record.Children[field:]
		start := w.collectionHead(1, 0, fields[0].Bytes(row))
		first, count := itemsOf(&fields[2], row, 1)
		w.count(count)
		w.u32(0) // the lower bound
		w.u16(get16(&fields[1], row))
		ids.Encode(w, fields[2].Items(), first, count)
		w.close(start)
	}
}

// encodeSymmetric is the inverse of symmetricMatrix, given the members that hold the number of rows and the elements.
func encodeSymmetric(base, item Codec, rows, field int) encodeOne {
	return func(w *writer, record *events.Column, row int) {
		base.Encode(w, record, row, 1)
		if rows < 0 {
			w.failf("the size of the matrix is not described")
			return
		}
		n := int(max(0, record.Children[rows].Int(row)))
		elements := &record.Children[field]
		first, count := w.fixedItems(elements, row, 1, n*n)
		for i := 0; i < n && count > 0; i++ {
			item.Encode(w, elements.Items(), first+i*n+i, n-i)
		}
	}
}
