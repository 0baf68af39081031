package batch

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.org/root2h5/events"
)

func TestLargePiecesStartEarlyAndGroupsStayInOrder(t *testing.T) {
	small := []*piece{{Range: events.Range{End: 100}, bytes: 1}}
	growing := []*piece{{Range: events.Range{End: 50}, bytes: 2}, {Range: events.Range{Start: 50, End: 100}, bytes: 90}}
	schedule(small, 100)
	schedule(growing, 100)
	assert.Less(t, growing[1].due, small[0].due)
	assert.LessOrEqual(t, growing[0].due, growing[1].due)
}
