// Package replicas balances calls over the replicas of an fk20d service, and retries them.
package replicas

import (
	"cmp"
	"context"
	"crypto/tls"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"fk20d/fk20v1"
)

const (
	// The pauses between attempts: 10, 30, 90 and 270 ms, and then the longest.
	firstPause   = 10 * time.Millisecond
	longestPause = 400 * time.Millisecond
	fewAttempts  = 5

	// A name is looked up after every failure, but not too often, and now and then without one.
	shortestLookUpPause = 100 * time.Millisecond
	longestLookUpPause  = 30 * time.Second
	lookUpTimeout       = 5 * time.Second

	bufferBytes = 1 << 20 // A whole transaction's blobs go out in one write.
)

// Call is one attempt at an RPC. It may run again.
type Call func(context.Context, fk20v1.KzgServiceClient) error

// Pool is safe for any goroutine.
type Pool struct {
	target  target
	options []grpc.DialOption
	life    context.Context
	Close   context.CancelFunc

	start   sync.Once
	started chan struct{} // Closed after the first look-up.
	stale   chan struct{}
	reached atomic.Bool // The service has answered, so the address is right.

	mutex    sync.Mutex
	replicas []*replica
	turn     int
	missing  error // Why there are no replicas.
}

// NewPool connects on first use. A nil config means plaintext.
func NewPool(server string, config *tls.Config) (*Pool, error) {
	target, err := parseTarget(server)
	if err != nil {
		return nil, err
	}
	security := insecure.NewCredentials()
	if config != nil {
		security = credentials.NewTLS(config)
		target.authority = cmp.Or(config.ServerName, target.authority)
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 100*time.Millisecond, 2*time.Second
	p := &Pool{target: target, started: make(chan struct{}), stale: make(chan struct{}, 1)}
	p.options = []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithAuthority(target.authority),
		grpc.WithNoProxy(),
		grpc.WithWriteBufferSize(bufferBytes),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 5 * time.Second}),
	}
	p.life, p.Close = context.WithCancel(context.Background())
	return p, nil
}

// Do makes up to five attempts, each at the next replica. If patient, and the service has answered
// before, it goes on until ctx ends.
func (p *Pool) Do(ctx context.Context, patient bool, call Call) error {
	p.start.Do(func() { go p.follow() })
	select {
	case <-p.started:
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	}
	for attempts, pause := 1, firstPause; ; attempts, pause = attempts+1, min(3*pause, longestPause) {
		replica, err := p.pick()
		if err == nil {
			err = replica.attempt(ctx, call)
		}
		if err == nil || status.Code(err) == codes.ResourceExhausted {
			p.reached.Store(true)
		}
		if !mayPass(err) || ctx.Err() == context.Canceled || p.life.Err() != nil {
			return err
		}
		if replica != nil {
			replica.rest()
		}
		select {
		case p.stale <- struct{}{}:
		default:
		}
		if attempts >= fewAttempts && !(patient && p.reached.Load()) || !Pause(ctx, pause) {
			return err
		}
	}
}

// mayPass says whether the same call could succeed later, or elsewhere.
func mayPass(err error) bool {
	switch status.Code(err) {
	case codes.Unavailable, codes.ResourceExhausted, codes.DeadlineExceeded, codes.Canceled, codes.Internal:
		return true
	}
	return false
}

// pick takes the healthy replicas in turn, or all of them if none is healthy.
func (p *Pool) pick() (*replica, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.replicas) == 0 {
		return nil, status.Errorf(codes.Unavailable, "there is no replica: %v", p.missing)
	}
	candidates := slices.DeleteFunc(slices.Clone(p.replicas), func(r *replica) bool { return r.ailing.Load() })
	if len(candidates) == 0 {
		candidates = p.replicas
	}
	p.turn++
	return candidates[p.turn%len(candidates)], nil
}

// follow keeps the replicas in step with the target's addresses.
func (p *Pool) follow() {
	p.lookUp()
	close(p.started)
	for Pause(p.life, shortestLookUpPause) {
		select {
		case <-p.stale:
		case <-time.After(longestLookUpPause):
		case <-p.life.Done():
			return
		}
		p.lookUp()
	}
}

func (p *Pool) lookUp() {
	ctx, cancel := context.WithTimeout(p.life, lookUpTimeout)
	defer cancel()
	addresses, err := p.target.lookUp(ctx)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.missing = err; err != nil {
		return // The replicas may well outlive their name server.
	}
	p.replicas = slices.DeleteFunc(p.replicas, func(r *replica) bool {
		gone := !slices.Contains(addresses, r.address)
		if gone {
			r.retire()
		}
		return gone
	})
	for _, address := range addresses {
		if slices.ContainsFunc(p.replicas, func(r *replica) bool { return r.address == address }) {
			continue
		}
		if r, err := newReplica(p.life, address, p.options); err != nil {
			p.missing = err
		} else {
			p.replicas = append(p.replicas, r)
		}
	}
}
