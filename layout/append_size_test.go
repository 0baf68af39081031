package layout_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// Each append lengthens a list of texts and a record, and stores a second record again as it is.
func TestAppendsKeepWhatHasNotChanged(t *testing.T) {
	const appends, textSize, recordStep = 30, 2000, 20_000
	random := rand.NewChaCha8([32]byte{})
	record := make([]byte, 50*recordStep)
	_, _ = random.Read(record)
	var texts values
	fill := func(w *layout.Writer, n int) {
		list := eventstest.ColumnOf(schema.ListOf(schema.Of(schema.String)), texts)
		require.NoError(t, w.AddObject(&events.Object{Path: []string{"config"}, Value: list}))
		w.SetMeta("growing", record[:(20+n)*recordStep])
		w.SetMeta("fixed", record[:30_000])
		require.NoError(t, w.Close())
	}
	var grown, whole layouttest.Disk
	fill(layout.NewWriter(&grown, layout.Options{}), 0)
	for n := 1; n <= appends; n++ {
		before := grown.Bytes()
		w, err := layout.Reopen(&grown, int64(len(before)), layout.Options{})
		require.NoError(t, err)
		texts = append(texts, strings.Repeat(string(rune('A'+n)), textSize))
		fill(w, n)
		require.Less(t, len(grown.Bytes())-len(before), 64<<10+recordStep+8<<10, "append %d", n)
		require.Equal(t, before[48:], grown.Bytes()[48:len(before)], "only the superblock is overwritten")
	}
	fill(layout.NewWriter(&whole, layout.Options{}), appends)
	layouttest.RequireSame(t, whole.Bytes(), grown.Bytes())
	layouttest.RequireSameInLibhdf5(t, whole.Bytes(), grown.Bytes())
}
