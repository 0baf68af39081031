package eventstest

import (
	"slices"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// RequireWellFormed fails unless a column, and each one inside it, holds exactly as many values as it should.
func RequireWellFormed(t require.TestingT, c *events.Column, n int64) {
	switch kind := c.Type.Kind; {
	case kind.IsNumber():
		require.Len(t, c.Data, int(n)*c.Type.Width(), "bytes of %v", c.Type)
	case kind == schema.Record:
		for i := range c.Children {
			RequireWellFormed(t, &c.Children[i], n)
		}
	default:
		require.Len(t, c.Ends, int(n), "values of %v", c.Type)
		require.True(t, slices.IsSorted(c.Ends) && c.Offset(min(1, len(c.Ends))) >= 0, "offsets of %v", c.Type)
		if kind == schema.List {
			RequireWellFormed(t, c.Items(), c.Total())
		} else {
			require.Len(t, c.Data, int(c.Total()), "bytes of %v", c.Type)
		}
	}
}
