package remote

import (
	"context"
	"io"
	"slices"

	"example.org/root2h5/internal/pool"
)

// source is a file behind one protocol. It is safe for concurrent use.
type source interface {
	// open tells the identity the size of the file, if the protocol gives the size before any bytes.
	// It returns the head of the file, as endsOf defines it, if that came in the same round trip.
	open(ctx context.Context) (head []byte, err error)
	// fetch makes one request for transfers that are in file order. The answer may complete only some of them.
	// A transfer that reaches past the end of the file is shortened.
	fetch(ctx context.Context, transfers []*transfer) error
	// maxRanges returns how many transfers one request can serve.
	maxRanges() int
	// recheck compares the identity with the file that is at the URL now.
	recheck(ctx context.Context) error
	// close frees the connections that are not in use.
	close()
}

// transfer is a range of bytes that have yet to arrive, and where they go.
type transfer struct {
	interval
	to       io.WriterAt
	watchdog *watchdog
}

// Write takes the next bytes.
func (t *transfer) Write(p []byte) (int, error) {
	if int64(len(p)) > t.size() {
		return 0, permanent("the server sent more bytes than it should")
	}
	if _, err := t.to.WriteAt(p, t.at); err != nil {
		return 0, err
	}
	t.at += int64(len(p))
	t.watchdog.noteProgress()
	return len(p), nil
}

// unfinished returns the transfers that still lack bytes.
func unfinished(transfers []*transfer) []*transfer {
	return slices.DeleteFunc(slices.Clone(transfers), func(t *transfer) bool { return t.size() <= 0 })
}

func missingBytes(transfers []*transfer) (total int64) {
	for _, t := range transfers {
		total += t.size()
	}
	return total
}

// finishAll is for transfers whose bytes have reached the spool in a download of the whole file.
func finishAll(transfers []*transfer) {
	for _, t := range transfers {
		t.at = t.end
	}
}

// copyAll is [io.Copy] with a recycled buffer.
func copyAll(w io.Writer, r io.Reader) (int64, error) {
	buf := pool.Bytes.Get(128 << 10)
	defer pool.Bytes.Put(buf)
	return io.CopyBuffer(w, r, buf)
}

// copyExactly is [io.CopyN] with a recycled buffer.
func copyExactly(w io.Writer, r io.Reader, length int64) error {
	n, err := copyAll(w, io.LimitReader(r, length))
	if err == nil && n < length {
		return io.ErrUnexpectedEOF
	}
	return err
}
