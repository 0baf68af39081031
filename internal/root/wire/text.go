package wire

import (
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Text is the plan for a TString, or a std::string without a header.
var Text = Plan{Type: schema.Of(schema.String), Codec: oneByOne{func(c *Cursor, col *events.Column) {
	col.AppendBytes(c.Text())
}, encodeText}}

// charStar is the plan for a char* member. ROOT writes a null pointer as it writes an empty string.
var charStar = Plan{Type: Text.Type, Codec: oneByOne{func(c *Cursor, col *events.Column) {
	col.AppendBytes(c.Take(c.Count()))
}, encodeCharStar}}

// Rest returns the plan that keeps all the bytes left in the cursor as one opaque value.
func Rest(reason string) Plan {
	return Plan{Type: schema.OpaqueBecause(reason), Codec: oneByOne{func(c *Cursor, col *events.Column) {
		col.AppendBytes(c.Take(c.Left()))
	}, encodeOpaque}}
}

// opaque returns the plan that keeps values as bytes, from their byte count to where it says they end.
func opaque(reason string) Plan {
	return Plan{Type: schema.OpaqueBecause(reason), Codec: oneByOne{func(c *Cursor, col *events.Column) {
		start := c.pos
		end := c.byteCount()
		if end == noEnd {
			c.Failf("%s", reason)
			return
		}
		col.AppendBytes(c.buf[start:end])
		c.pos = end
	}, encodeOpaque}}
}
