package remote

import (
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go-hep.org/x/hep/xrootd/xrdproto"
	"go-hep.org/x/hep/xrootd/xrdproto/read"
)

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "Mon, 02 Jan 2006 15:07:25 GMT": 200 * time.Second, "Mon, 02 Jan 2006 15:00:00 GMT": 0, "-1": 0, "": 0,
	} {
		assert.Equal(t, want, retryAfter(http.Header{"Retry-After": {value}, "Date": {"Mon, 02 Jan 2006 15:04:05 GMT"}}), value)
	}
}

func TestWaitingIsNotFailing(t *testing.T) {
	t.Parallel()
	var begun, ended atomic.Int32
	options := Options{StallTimeout: 500 * time.Millisecond, Retries: 1, OnWait: func(notice string) func() {
		assert.Regexp(t, "^http://.*/f: HTTP (503|429)", notice)
		begun.Add(1)
		return func() { ended.Add(1) }
	}}
	start := time.Now()
	mustOpen(t, startHTTP(t, status(429), status(429), withHeader("Retry-After", "1", status(503)), serve).url+"?t="+secret, options)
	assert.Greater(t, time.Since(start), 1500*time.Millisecond)
	assert.EqualValues(t, 3, begun.Load())
	assert.EqualValues(t, 3, ended.Load())

	options.Timeout = 20 * time.Millisecond
	err := openError(t, startHTTP(t, withHeader("Retry-After", "3600", status(503))).url, options)
	require.ErrorContains(t, err, "gave up after 20ms")
	require.ErrorIs(t, err, ErrUnavailable)
}

func TestAServerThatIsDownIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	require.ErrorContains(t, openError(t, startHTTP(t, status(503)).url, Options{StallTimeout: 300 * time.Millisecond}), "tried")
}

func TestAPromisedAnswerMayTakeLongerThanAStall(t *testing.T) {
	t.Parallel()
	const stall = 300 * time.Millisecond
	ask := func(waitLeft time.Duration) error {
		client, server := net.Pipe()
		defer client.Close()
		go func() { _, _ = io.Copy(io.Discard, server) }()
		go func() {
			_, _ = server.Write(frame(1, statusDeferred, word(1)))
			time.Sleep(2 * stall)
			_, _ = server.Write(frame(1, xrdproto.Ok, ""))
		}()
		ctx, w := startWatchdog(t.Context(), Options{StallTimeout: stall}, waitLeft, func(string) func() { return func() {} })
		defer w.stop()
		return xrootdConn{client}.exchange(ctx, call{request: new(read.Request), reply: new(shortReply)})
	}
	require.NoError(t, ask(time.Minute))
	require.Error(t, ask(time.Millisecond))
}

func TestAnOverloadedServerGetsFewerConnections(t *testing.T) {
	limit := newThrottle()
	for range 2 * maxConnections {
		require.NoError(t, limit.acquire(t.Context()))
		limit.release(true)
	}
	assert.Len(t, limit.slots, maxConnections-1)
}
