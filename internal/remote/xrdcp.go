package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"time"
)

// xrdcpNeededError is a refusal by a server that takes a login which only XRootD's own client has, such as GSI or Kerberos.
type xrdcpNeededError struct {
	error
	url string
}

func (e xrdcpNeededError) Unwrap() error { return permanentError{e.error} }

// xrdcpSource has the program xrdcp fetch the whole file.
type xrdcpSource struct {
	program string
	needed  xrdcpNeededError
	id      *identity
	spool   *spool
}

func newXrdcpSource(needed xrdcpNeededError, id *identity, spool *spool) (*xrdcpSource, error) {
	program, err := exec.LookPath("xrdcp")
	if err != nil {
		err = permanent("%w; that needs XRootD's program xrdcp, which is not on PATH", needed.error)
	}
	return &xrdcpSource{program, needed, id, spool}, err
}

func (s *xrdcpSource) open(ctx context.Context) ([]byte, error) {
	return nil, s.spool.downloadWhole(ctx, s.id, func(w io.Writer) error {
		// xrdcp is silent while it waits for a server, and has its own time-outs once bytes flow.
		watchdogOf(ctx).startWaiting("xrdcp is fetching the whole file")
		var messages strings.Builder
		command := exec.CommandContext(ctx, s.program, "--nopbar", s.needed.url, "-")
		output := &xrdcpOutput{to: w, watchdog: watchdogOf(ctx)}
		command.Stdout = output
		command.Stderr = &messages
		command.WaitDelay = time.Second
		err := command.Run()
		if output.err != nil || err == nil {
			return output.err
		}
		return s.failure(err, messages.String())
	})
}

func (s *xrdcpSource) failure(exit error, messages string) error {
	text := fmt.Sprintf("xrdcp failed (%v): %.500s", exit, messages)
	if strings.Contains(messages, "[3011]") { // kXR_NotFound
		return noFileError{publicError{text: text, kind: fs.ErrNotExist}}
	}
	return permanent("%w; %w", s.needed.error, errors.New(text))
}

// xrdcpOutput keeps the failure to store what xrdcp writes, which xrdcp itself sees only as a broken pipe.
type xrdcpOutput struct {
	to       io.Writer
	watchdog *watchdog
	err      error
}

func (o *xrdcpOutput) Write(p []byte) (n int, err error) {
	o.watchdog.extendWait()
	n, o.err = o.to.Write(p)
	return n, o.err
}

// The whole file is in the spool after open, so the other methods have nothing to do.

func (s *xrdcpSource) fetch(context.Context, []*transfer) error { return nil }
func (s *xrdcpSource) maxRanges() int                           { return maxXRootDRanges }
func (s *xrdcpSource) recheck(context.Context) error            { return nil }
func (s *xrdcpSource) close()                                   {}
