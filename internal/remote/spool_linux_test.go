package remote

import (
	"io"
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSpoolIsFreedAsTheFileIsRead(t *testing.T) {
	for isWhole, handler := range map[bool]http.HandlerFunc{false: serve, true: ignoreRange} {
		f := mustOpen(t, startHTTP(t, handler).url, Options{})
		f.schedule.keepBehind = 0
		for range 2 { // what has been freed is fetched again
			f.Prefetch([]Extent{{0, f.Size()}})
			got, err := io.ReadAll(io.NewSectionReader(f, 0, f.Size()))
			require.NoError(t, err)
			require.True(t, string(content) == string(got)) //nolint:testifylint // a difference would be too long to print
		}
		info, err := f.spool.file.Stat()
		require.NoError(t, err)
		assert.Equal(t, isWhole, info.Sys().(*syscall.Stat_t).Blocks*512 > f.Size()/10)
	}
}
