package kzg4844

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	geth "github.com/ethereum/go-ethereum/crypto/kzg4844"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"fk20d/fk20v1"
	"fk20d/internal/service"
)

const (
	mainnetSetupDigest = "bfe6bde32861347be66bd8af2f1be07c541971b46eb485cfa403eb1a2e846695"
	defaultTimeout     = 1500 * time.Millisecond
	firstProbePause    = 250 * time.Millisecond
	longestProbePause  = 2 * time.Second
)

// Client proves on the service, and has a circuit breaker: after one failure, calls go to
// go-ethereum's code at once, until the service has answered a probe. Any goroutine may use it.
type Client struct {
	options Options
	pool    *service.Pool // Nil without a server.
	open    context.Context
	close   context.CancelFunc

	changing sync.Mutex  // Held while away changes, so that OnChange hears the changes in order.
	away     atomic.Bool // The work has left the service.

	service, local, fallback, outages atomic.Uint64
}

// Counts says who has answered a client's calls.
type Counts struct {
	Service  uint64
	Local    uint64 // There is no server.
	Fallback uint64 // The service could not answer.
	Outages  uint64 // How often the work has left the service.
}

// New returns at once, and connects on first use. It fails only for options that cannot be right.
func New(options Options) (*Client, error) {
	c := &Client{options: options}
	if options.Server == "" {
		return c, nil
	}
	if options.Timeout < 0 {
		return nil, errors.New("the timeout is negative")
	}
	c.options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	if options.OnChange == nil {
		c.options.OnChange = c.logChange
	}
	var err error
	if c.pool, err = service.NewPool(service.Config{Server: options.Server, Token: options.Token, SetupDigest: mainnetSetupDigest, TLS: options.TLS, Patient: options.NoFallback}); err != nil {
		return nil, err
	}
	c.open, c.close = context.WithCancel(context.Background())
	if !options.NoFallback || c.checksCommitments() {
		go geth.BlobToCommitment(new(Blob)) // go-ethereum takes seconds to load its setup.
	}
	return c, nil
}

func (c *Client) checksCommitments() bool { return c.options.Verify || c.options.CheckCommitments }

// Close ends the connections and the probes.
func (c *Client) Close() {
	if c.pool != nil {
		c.close()
		c.pool.Close()
	}
}

// Counts returns the counts so far.
func (c *Client) Counts() Counts {
	return Counts{c.service.Load(), c.local.Load(), c.fallback.Load(), c.outages.Load()}
}

func (c *Client) logChange(cause error) {
	if cause == nil {
		slog.Info("fk20: the work has returned to the service", "server", c.options.Server)
	} else {
		slog.Warn("fk20: the CPU takes over", "server", c.options.Server, "cause", cause)
	}
}

// A job is one call, in each place where it can be done.
type job[T any] struct {
	remote func(context.Context, fk20v1.KzgServiceClient) (T, error)
	verify func(T) error // Nil if the service is trusted with it.
	local  func() (T, error)
}

func run[T any](ctx context.Context, c *Client, j job[T]) (result T, err error) {
	if err := ctx.Err(); err != nil {
		return result, err
	}
	if c.pool == nil {
		return count(&c.local, j.local)
	}
	if c.away.Load() {
		return count(&c.fallback, j.local)
	}
	result, cause := count(&c.service, func() (T, error) { return ask(ctx, c, j) })
	switch {
	case cause == nil:
		return result, nil
	case errors.Is(ctx.Err(), context.Canceled):
		return result, ctx.Err()
	case c.options.NoFallback:
		return result, cause
	}
	// If the service blames the input, it is right unless go-ethereum takes it.
	disputed := status.Code(cause) == codes.InvalidArgument
	if !disputed {
		c.leave(cause)
	}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	if result, err = count(&c.fallback, j.local); err == nil && disputed {
		c.leave(cause)
	}
	return result, err
}

func count[T any](counter *atomic.Uint64, work func() (T, error)) (T, error) {
	result, err := work()
	if err == nil {
		counter.Add(1)
	}
	return result, err
}

func ask[T any](ctx context.Context, c *Client, j job[T]) (none T, _ error) {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	result, err := j.remote(ctx, fk20v1.NewKzgServiceClient(connection{pool: c.pool}))
	if err != nil {
		return none, err
	}
	if j.verify != nil && j.verify(result) != nil {
		return none, status.Error(codes.DataLoss, "the service gave a wrong result")
	}
	return result, nil
}

func (c *Client) leave(cause error) {
	if c.setAway(true, cause) {
		c.outages.Add(1)
		go c.probe()
	}
}

func (c *Client) setAway(away bool, cause error) (changed bool) {
	c.changing.Lock()
	defer c.changing.Unlock()
	if changed = c.away.Swap(away) != away; changed {
		c.options.OnChange(cause)
	}
	return changed
}

// probe proves a blob, since a server whose engine hangs or lies still passes a health check.
func (c *Client) probe() {
	blobs := []Blob{{31: 1}}
	for pause := firstProbePause; service.Pause(c.open, pause); pause = min(2*pause, longestProbePause) {
		if _, err := ask(c.open, c, c.sidecarJob(blobs)); err == nil {
			c.setAway(false, nil)
			return
		}
	}
}
