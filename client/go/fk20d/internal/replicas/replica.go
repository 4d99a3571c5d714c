package replicas

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"fk20d/fk20v1"
)

const (
	// A call that is this slow has its replica asked for a sign of life, since gRPC's own pings come
	// at most every 10 s.
	suspicionAfter = 500 * time.Millisecond
	pingTimeout    = 1500 * time.Millisecond
	recheckPause   = 250 * time.Millisecond
)

var errFrozen = status.Error(codes.Unavailable, "the replica has stopped answering")

type replica struct {
	address string
	conn    *grpc.ClientConn
	life    context.Context // Ends when the replica leaves the pool.
	retire  context.CancelFunc
	ailing  atomic.Bool // It has failed a call, and not yet passed a health check.
}

func newReplica(life context.Context, address string, options []grpc.DialOption) (*replica, error) {
	target := address
	if !strings.HasPrefix(address, "unix:") {
		target = "passthrough:///" + address
	}
	conn, err := grpc.NewClient(target, options...)
	if err != nil {
		return nil, err
	}
	r := &replica{address: address, conn: conn}
	r.life, r.retire = context.WithCancel(life)
	context.AfterFunc(r.life, func() { _ = conn.Close() })
	return r, nil
}

// attempt runs one call, and gives it up if the replica freezes.
func (r *replica) attempt(ctx context.Context, call Call) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	go func() {
		for Pause(ctx, suspicionAfter) {
			if _, err := r.check(ctx); status.Code(err) == codes.DeadlineExceeded {
				giveUp(errFrozen)
			}
		}
	}()
	err := call(ctx, fk20v1.NewKzgServiceClient(r.conn))
	if err != nil && context.Cause(ctx) == errFrozen {
		return errFrozen
	}
	return err
}

func (r *replica) check(ctx context.Context) (serving bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	response, err := health.NewHealthClient(r.conn).Check(ctx, new(health.HealthCheckRequest))
	return response.GetStatus() == health.HealthCheckResponse_SERVING, err
}

// rest keeps calls away, while there are others to take them, until the replica is healthy.
func (r *replica) rest() {
	r.conn.ResetConnectBackoff()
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
