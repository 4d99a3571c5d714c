// Package service balances calls over the replicas of an fk20d service, and retries them. The
// stand-ins link this folder into their modules too. It needs only the standard library, so that
// replacing one of a node's modules changes none of its requirements.
package service

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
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
)

// Config says where the service is, and who is calling.
type Config struct {
	Server, Token, SetupDigest string
	TLS                        *tls.Config // Nil for plaintext.
	// Once the service has answered, calls retry until their deadlines, and not only five times.
	Patient bool
}

// Pool is safe for any goroutine.
type Pool struct {
	target  target
	config  Config
	headers http.Header
	life    context.Context
	end     context.CancelFunc

	start   sync.Once
	started chan struct{} // Closed after the first look-up.
	stale   chan struct{}
	reached atomic.Bool // The service has answered, so the address is right.

	mutex    sync.Mutex
	replicas []*replica
	turn     int
	missing  error // Why there are no replicas.
}

// NewPool connects on first use.
func NewPool(config Config) (*Pool, error) {
	target, err := parseTarget(config.Server)
	if err != nil {
		return nil, err
	}
	if config.TLS != nil {
		target.authority = cmp.Or(config.TLS.ServerName, target.authority)
	}
	headers := http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}, "Fk20-Setup-Digest": {config.SetupDigest}}
	headers.Set("User-Agent", "fk20-go/0.3.0")
	if strings.ContainsFunc(config.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the token must be printable ASCII, with no spaces")
	} else if config.Token != "" {
		headers.Set("Authorization", "Bearer "+config.Token)
	}
	p := &Pool{target: target, config: config, headers: headers, started: make(chan struct{}), stale: make(chan struct{}, 1)}
	p.life, p.end = context.WithCancel(context.Background())
	return p, nil
}

// Dial is NewPool for the fields of an Fk20Service.
func Dial(server, token, setupDigest string, secure bool, ca, certificate, key, serverName string) (_ *Pool, err error) {
	config := Config{Server: server, Token: token, SetupDigest: setupDigest}
	if secure {
		if config.TLS, err = TLSConfig(ca, certificate, key, serverName); err != nil {
			return nil, err
		}
	}
	return NewPool(config)
}

// Close ends the connections, once their calls have ended.
func (p *Pool) Close() { p.end() }

// Invoke makes attempts at a Request, each at the next replica. Its error is an *Error.
func (p *Pool) Invoke(ctx context.Context, path string, message []byte, mostBytes int) (reply []byte, _ error) {
	p.start.Do(func() { go p.follow() })
	select {
	case <-p.started:
	case <-ctx.Done():
		return nil, asError(ctx, ctx.Err())
	}
	for attempts, pause := 1, firstPause; ; attempts, pause = attempts+1, min(3*pause, longestPause) {
		replica, err := p.pick()
		if err == nil {
			reply, err = replica.attempt(ctx, Request{path, message, mostBytes})
		}
		if err == nil || codeOf(err) == ResourceExhausted {
			p.reached.Store(true)
		}
		if !mayPass(err) || ctx.Err() == context.Canceled || p.life.Err() != nil {
			return reply, err
		}
		if replica != nil {
			replica.rest()
		}
		select {
		case p.stale <- struct{}{}:
		default:
		}
		if attempts >= fewAttempts && !(p.config.Patient && p.reached.Load()) || !Pause(ctx, pause) {
			return nil, err
		}
	}
}

func codeOf(err error) int {
	if status, failed := err.(*Error); failed {
		return status.Code
	}
	return 0
}

// mayPass says whether the same call could succeed later, or elsewhere.
func mayPass(err error) bool {
	return slices.Contains([]int{Unavailable, ResourceExhausted, DeadlineExceeded, Canceled, Internal}, codeOf(err))
}

// pick takes the healthy replicas in turn, or all of them if none is healthy.
func (p *Pool) pick() (*replica, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.life.Err() != nil {
		return nil, &Error{Code: Canceled, Message: "the client is closed"}
	}
	if len(p.replicas) == 0 {
		return nil, &Error{Code: Unavailable, Message: fmt.Sprint("there is no replica: ", p.missing)}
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
		w := newWire(address, p.target.authority, p.config.TLS, p.headers)
		p.replicas = append(p.replicas, newReplica(p.life, address, w))
	}
}
