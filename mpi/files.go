package mpi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// filePiece is how much is written or read between two looks at the context.
const filePiece = 16 << 20

// fileNetwork is the network that a shared file system makes:
//
//	OUTPUT.ranks/run-NONCE/RANK/HEADER
//
// is a message to a rank. It is written once, gets its name when it is whole, and is removed by its reader.
//
// A rank finds messages only by listing its inbox, and never asks for a name that may not exist yet. NFS remembers
// for up to a minute that a name was absent, and how long a file was, but checks a directory each time it is opened.
// No directory has many readers, which spares Lustre's locks.
type fileNetwork struct {
	*process
	dir     string   // OUTPUT.ranks
	run     string   // the directory of this run, in dir
	lock    *os.File // held on the directory that this rank made, to show that the rank is alive; nil without locks
	wake    wakeup
	stopped chan struct{} // closed when watch has returned
}

func connectFiles(p *process, output string) (network, error) {
	f := &fileNetwork{process: p, wake: make(wakeup, 1), stopped: make(chan struct{})}
	if err := f.enter(output); err != nil {
		f.lock.Close()
		_ = os.Remove(f.dir) // fails while other ranks or jobs use it
		return nil, err
	}
	go f.watch()
	return f, nil
}

func (f *fileNetwork) inbox(rank int) string { return filepath.Join(f.run, strconv.Itoa(rank)) }

// backoff holds a waiting job to about a thousand polls a second, whatever its size.
func (f *fileNetwork) backoff() *backoff {
	longest := max(50, time.Duration(f.size)) * time.Millisecond
	return &backoff{shortest: longest / 50, longest: min(longest, f.heartbeatInterval()/2)}
}

func (f *fileNetwork) post(ctx context.Context, to int, h header, data []byte) error {
	err := writeAtomically(ctx, filepath.Join(f.inbox(to), h.String()), data)
	if errors.Is(err, fs.ErrNotExist) && !h.kind.isSignal() {
		// The receiver has left because the job failed, and the cause is on its way.
		select {
		case <-ctx.Done():
		case <-time.After(f.Timeout):
		}
	}
	return err
}

func writeAtomically(ctx context.Context, path string, data []byte) error {
	if len(data) == 0 {
		return os.WriteFile(path, nil, 0o600)
	}
	file, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	// On NFS it is Close that makes the data visible to other hosts, and that reports a full disk.
	if err := errors.Join(inPieces(ctx, data, file.Write), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// readAndRemove reads and removes the file of a message.
func readAndRemove(ctx context.Context, path string, length int) ([]byte, error) {
	defer os.Remove(path)
	if length == 0 {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() != int64(length) {
		return nil, fmt.Errorf("%s has %d bytes, not %d", path, info.Size(), length)
	}
	data := make([]byte, length)
	return data, inPieces(ctx, data, func(piece []byte) (int, error) { return io.ReadFull(file, piece) })
}

func inPieces(ctx context.Context, data []byte, transfer func([]byte) (int, error)) error {
	for piece := range slices.Chunk(data, filePiece) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if _, err := transfer(piece); err != nil {
			return err
		}
	}
	return nil
}

func (f *fileNetwork) expect() { f.wake.notify() }

// watch delivers what comes into the inbox. It leaves the data to Receive, so a long message never delays a heartbeat.
func (f *fileNetwork) watch() {
	defer close(f.stopped)
	for pause := f.backoff(); f.ctx.Err() == nil; {
		f.Abort(f.collect())
		pause.sleep(f.ctx, f.wake)
	}
}

func (f *fileNetwork) collect() error {
	entries, err := os.ReadDir(f.inbox(f.rank))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is gone: the other ranks gave up, or something else removed it", f.inbox(f.rank))
	}
	for _, entry := range entries {
		h, ok := parseHeader(entry.Name())
		if !ok {
			continue
		}
		path := filepath.Join(f.inbox(f.rank), entry.Name())
		f.deliver(message{h, func() ([]byte, error) { return readAndRemove(f.ctx, path, h.length) }})
		if h.kind == kindHeartbeat {
			_ = os.Remove(path) // at worst it goes with the inbox
		}
	}
	return err
}

// leave removes this rank's inbox. Rank 0 keeps its lock until every inbox is gone. After a failure some ranks may be dead,
// so each rank waits until the deadline for the other ranks to read the cause, and then removes whatever remains.
func (f *fileNetwork) leave(deadline context.Context, failure *RankError) {
	defer f.lock.Close()
	<-f.stopped
	if f.rank == 0 {
		f.removeLeftovers()
	}
	removeTree(f.inbox(f.rank))
	if failure != nil && errors.Is(failure, errSilent) {
		removeTree(f.inbox(failure.Rank))
	}
	waits := failure != nil || f.rank == 0
	err := f.backoff().poll(deadline, func() (bool, error) {
		err := os.Remove(f.run)
		return !waits || !errors.Is(err, fs.ErrExist), nil
	})
	if err != nil {
		removeTree(f.run)
	}
	_ = os.Remove(f.dir)
}

// removeTree removes a directory into which others may still drop a last file. The next job removes anything that stays.
func removeTree(dir string) {
	for range 10 {
		if os.RemoveAll(dir) == nil {
			return
		}
	}
}
