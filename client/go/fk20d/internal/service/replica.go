package service

import (
	"bytes"
	"context"
	"sync/atomic"
	"time"
)

const (
	// A call that is this slow has its replica asked for a sign of life.
	suspicionAfter = 500 * time.Millisecond
	pingTimeout    = 1500 * time.Millisecond
	recheckPause   = 250 * time.Millisecond
)

var errFrozen = &Error{Code: Unavailable, Message: "the replica has stopped answering"}

type replica struct {
	*wire
	address string
	life    context.Context // Ends when the replica leaves the pool.
	retire  context.CancelFunc
	ailing  atomic.Bool // It has failed a call, and not yet passed a health check.
}

func newReplica(life context.Context, address string, w *wire) *replica {
	r := &replica{wire: w, address: address}
	r.life, r.retire = context.WithCancel(life)
	context.AfterFunc(r.life, r.transport.CloseIdleConnections)
	return r
}

// attempt runs one call, and gives it up if the replica freezes.
func (r *replica) attempt(ctx context.Context, request Request) ([]byte, error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	go func() {
		for Pause(ctx, suspicionAfter) {
			if _, err := r.check(ctx); codeOf(err) == DeadlineExceeded && ctx.Err() == nil {
				giveUp(errFrozen)
			}
		}
	}()
	reply, err := r.call(ctx, request)
	// A connection whose other end has vanished would otherwise be used for many minutes.
	if codeOf(err) == DeadlineExceeded || err == error(errFrozen) || r.life.Err() != nil {
		r.transport.CloseIdleConnections()
	}
	return reply, err
}

func (r *replica) check(ctx context.Context) (serving bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	reply, err := r.call(ctx, Request{Path: "/grpc.health.v1.Health/Check", MostBytes: 1 << 10})
	return bytes.HasPrefix(reply, []byte{1 << 3, 1}), err // Field 1 is SERVING.
}

// rest keeps calls away, while there are others to take them, until the replica is healthy.
func (r *replica) rest() {
	if r.ailing.Swap(true) {
		return
	}
	go func() {
		for Pause(r.life, recheckPause) {
			if serving, _ := r.check(r.life); serving {
				r.ailing.Store(false)
				return
			}
		}
	}()
}

// Pause sleeps. It returns false, at once, when ctx ends.
func Pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
