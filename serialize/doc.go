// Package serialize encodes single rows of an events.Column, for the products layout and for dumps.
//
// Make a codec once for each type, with [NewMsgPack]. Encoders append to the caller's slice, and decoding appends a
// row to the caller's column, so both can reuse their buffers.
package serialize
