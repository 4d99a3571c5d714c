package kzg4844

import (
	"context"
	"errors"

	rpc "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"fk20d/internal/service"
)

// A connection lets the generated stubs call through a pool of replicas. It has no streams.
type connection struct {
	grpc.ClientConnInterface
	pool *service.Pool
}

func (c connection) Invoke(ctx context.Context, path string, request, response any, _ ...grpc.CallOption) error {
	message, err := proto.Marshal(request.(proto.Message))
	if err != nil {
		return err
	}
	// A blob's commitment and proofs take a sixteenth of its size at most.
	reply, err := c.pool.Invoke(ctx, path, message, len(message)/16+16<<10)
	var failure *service.Error
	if errors.As(err, &failure) {
		full := new(rpc.Status)
		_ = proto.Unmarshal(failure.Details, full) // They are optional.
		full.Code, full.Message = int32(failure.Code), failure.Message
		return status.ErrorProto(full)
	}
	if proto.Unmarshal(reply, response.(proto.Message)) != nil {
		return errBadReply
	}
	return nil
}
