package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"example.org/root2h5/convert"
)

// progress is a bar with the rate and the time left, or the reason for a wait. It is drawn only on a terminal, and removed at the end.
type progress struct {
	container *mpb.Progress
	bar       *mpb.Bar
	waits     *waits

	mu          sync.Mutex // guards the rest
	start       time.Time
	done, total int64
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// newProgress hooks a bar into the resources of a job, if standard error is a terminal.
func newProgress(command *cobra.Command, r *convert.Resources) *progress {
	w := command.ErrOrStderr()
	if !isTerminal(w) {
		return nil
	}
	p := &progress{container: mpb.New(mpb.WithOutput(w), mpb.WithWidth(40)), start: time.Now(), waits: waitsOf(command)}
	p.waits.setHasBar(true)
	p.bar = p.container.AddBar(0, mpb.PrependDecorators(decor.Percentage(decor.WC{W: 5})), mpb.AppendDecorators(decor.Any(p.pace)))
	r.Progress = p.update
	return p
}

func (p *progress) update(done, total int64) {
	p.mu.Lock()
	if done < p.done/2 { // a new pass has begun
		p.start = time.Now()
	}
	p.done = done
	p.total = total
	p.mu.Unlock()
	p.bar.SetTotal(total, false)
	p.bar.SetCurrent(done)
}

func (p *progress) pace(decor.Statistics) string {
	if reason := p.waits.oldest(); reason != "" {
		return "waiting: " + reason
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done == 0 {
		return ""
	}
	rate := float64(p.done) / time.Since(p.start).Seconds()
	left := time.Duration(float64(p.total-p.done) / rate * float64(time.Second))
	return fmt.Sprintf("%s/s, %v left", size(int64(rate)), left.Round(time.Second))
}

func (p *progress) close() {
	if p != nil {
		p.bar.Abort(true)
		p.container.Wait()
		p.waits.setHasBar(false)
	}
}
