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
