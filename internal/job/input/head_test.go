package input

import (
	"encoding/binary"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHeadTellsWhereTheDescriptionsAre(t *testing.T) {
	const seekInfoAt = 37 // in the header of a file under 2 GB
	file, err := os.ReadFile("../../../testdata/cms_model.root")
	require.NoError(t, err)
	assert.EqualValues(t, binary.BigEndian.Uint32(file[seekInfoAt:]), firstReadAfter(file[:1024], int64(len(file))))
	assert.Zero(t, firstReadAfter(make([]byte, 1024), 1<<20))
}
