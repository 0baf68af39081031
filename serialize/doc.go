// Package serialize turns one event's product into bytes and back.
//
// [MsgPack] is the stored form, which any MessagePack library decodes. [AppendJSON] is for people and scripts.
//
// Make a codec once for each type, with [NewMsgPack]. Encoders append to the caller's slice, and decoding appends a
// row to the caller's column, so both can reuse their buffers.
//
// [RowEncoder] and [RowDecoder] are what any stored form implements, such as ROOT's own in package tbuffer.
// [AppendRows] serializes many rows with any encoder.
package serialize
