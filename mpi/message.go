package mpi

import (
	"context"
	"fmt"
	"sync"
)

// kind says what a message is for.
type kind uint8

const (
	kindSend kind = iota
	kindBroadcast
	kindGather
	kindScan
	kindClose
	kindHeartbeat
	kindFailure
)

var kindNames = [...]string{"Send", "Broadcast", "Gather", "Scan", "Close", "heartbeat", "failure"}

func (k kind) String() string { return kindNames[k] }

// isSignal is true of the messages that no method of Comm sends or waits for.
func (k kind) isSignal() bool { return k >= kindHeartbeat }

// header describes a message.
type header struct {
	from   int
	kind   kind
	serial int64 // the position of the message in its lane
	round  int64 // see Stats.Rounds
	length int
}

const headerFormat = "%d-%d-%d-%d-%d"

// String encodes h in a form that can be a file's name.
func (h header) String() string {
	return fmt.Sprintf(headerFormat, h.from, h.kind, h.serial, h.round, h.length)
}

// parseHeader accepts exactly what String writes.
func parseHeader(s string) (h header, ok bool) {
	_, err := fmt.Sscanf(s, headerFormat, &h.from, &h.kind, &h.serial, &h.round, &h.length)
	return h, err == nil && h.from >= 0 && h.kind <= kindFailure && h.length >= 0 && h.String() == s
}

// A message has arrived, though its data may still be in a file.
type message struct {
	header
	load func() ([]byte, error) // called at most once
}

func inMemory(h header, data []byte) message {
	return message{h, func() ([]byte, error) { return data, nil }}
}

// A lane is an ordered stream to or from one rank. Collectives have their own, so they may overtake a Send.
type lane struct {
	peer       int
	collective bool
}

func laneOf(peer int, k kind) lane { return lane{peer, k != kindSend} }

// A slotKey names one message by its lane and its position there.
type slotKey struct {
	lane   lane
	serial int64
}

// A mailbox puts messages back in order and holds them until they are wanted.
type mailbox struct {
	mu    sync.Mutex // guards the maps
	next  map[lane]int64
	slots map[slotKey]chan message
}

func newMailbox() mailbox {
	return mailbox{next: map[lane]int64{}, slots: map[slotKey]chan message{}}
}

// put adds m, unless it was put before.
func (b *mailbox) put(m message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := slotKey{laneOf(m.from, m.kind), m.serial}
	if p.serial < b.next[p.lane] && b.slots[p] == nil {
		return
	}
	select {
	case b.slot(p) <- m:
	default:
	}
}

// take waits for the next message of a lane. It calls expect if the message has not arrived yet.
func (b *mailbox) take(ctx context.Context, l lane, expect func()) (m message, err error) {
	b.mu.Lock()
	p := slotKey{l, b.next[l]}
	b.next[l]++
	slot := b.slot(p)
	b.mu.Unlock()

	if len(slot) == 0 {
		expect()
	}
	select {
	case m = <-slot:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.slots, p)
	return m, err
}

func (b *mailbox) slot(p slotKey) chan message {
	if b.slots[p] == nil {
		b.slots[p] = make(chan message, 1)
	}
	return b.slots[p]
}
