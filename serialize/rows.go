package serialize

import "example.org/root2h5/events"

// RowEncoder serializes the values of one product. It is safe for concurrent use.
type RowEncoder interface {
	// Append appends the bytes of one row of a column to dst.
	Append(dst []byte, column *events.Column, row int) ([]byte, error)
}

// RowDecoder is the inverse of a [RowEncoder]. It belongs to one reader.
type RowDecoder interface {
	// Decode adds to a column the one value that data holds. It does not keep data.
	Decode(column *events.Column, data []byte) error
}

// AppendRows serializes the rows of a column from start up to end, and adds each to the Data and Ends of dst.
// It stops early once dst has about limit bytes, but not before the first row if dst has fewer.
// After an error, dst.Ends has the rows before the one that failed.
func AppendRows(encoder RowEncoder, dst, column *events.Column, start, end, limit int) error {
	if m, ok := encoder.(*MsgPack); ok {
		return m.appendRows(dst, column, start, end, limit)
	}
	for row := start; row < end && len(dst.Data) < limit; row++ {
		data, err := encoder.Append(dst.Data, column, row)
		if err != nil {
			return err
		}
		dst.Data = data
		dst.Ends = append(dst.Ends, int64(len(data)))
	}
	return nil
}
