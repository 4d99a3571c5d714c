package kzg4844

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	geth "github.com/ethereum/go-ethereum/crypto/kzg4844"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"fk20d/fk20v1"
)

var (
	goodBlob = Blob{31: 7, 63: 1}
	badBlob  = Blob{32: 0xff}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %.200v, want %.200v", got, want)
	}
}

func connect(t *testing.T, options Options) *Client {
	client := must(New(options))
	t.Cleanup(client.Close)
	return client
}

// A service that answers Prove with zeros, unless a fault is set.
type scripted struct {
	fk20v1.UnimplementedKzgServiceServer
	fault atomic.Pointer[func(context.Context) error]
	calls atomic.Int64
}

func (s *scripted) Prove(ctx context.Context, request *fk20v1.ProveRequest) (*fk20v1.ProveResponse, error) {
	s.calls.Add(1)
	response := new(fk20v1.ProveResponse)
	if fault := s.fault.Load(); fault != nil {
		return response, (*fault)(ctx)
	}
	for range request.Blobs {
		response.Results = append(response.Results,
			&fk20v1.BlobResult{Commitment: make([]byte, 48), CellProofs: make([]byte, 48*128)})
	}
	return response, nil
}

func serve(t *testing.T, fault func(context.Context) error) (*scripted, string) {
	service, server, listener := new(scripted), grpc.NewServer(), must(net.Listen("tcp", "127.0.0.1:0"))
	if fault != nil {
		service.fault.Store(&fault)
	}
	fk20v1.RegisterKzgServiceServer(server, service)
	go server.Serve(listener)
	t.Cleanup(server.Stop)
	return service, listener.Addr().String()
}

func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func refuse(code codes.Code) func(context.Context) error {
	return func(context.Context) error { return status.Error(code, "no") }
}

func TestNoFailureOfTheServiceIsAnErrorAndAProbeBringsTheWorkBack(t *testing.T) {
	truth := must(geth.BlobToCommitment(&goodBlob))
	for name, fault := range map[string]func(context.Context) error{
		"hung": hang, "down": refuse(codes.Unavailable), "full": refuse(codes.ResourceExhausted),
		"token": refuse(codes.Unauthenticated), "setup": refuse(codes.FailedPrecondition),
		"blames good input": refuse(codes.InvalidArgument), "no results": refuse(codes.OK),
	} {
		t.Run(name, func(t *testing.T) {
			service, address := serve(t, fault)
			changes := make(chan error, 9)
			client := connect(t, Options{Server: address, OnChange: func(cause error) { changes <- cause }})
			for range 10 {
				expect(t, must(client.BlobToCommitment(t.Context(), &goodBlob)), truth)
			}
			expect(t, client.Counts(), Counts{Fallback: 10, Outages: 1})
			service.fault.Store(nil)
			expect(t, []bool{<-changes == nil, <-changes == nil}, []bool{false, true})
			expect(t, must(client.BlobToCommitment(t.Context(), &goodBlob)), Commitment{})
		})
	}
}

func TestVerifyReplacesAWrongSidecar(t *testing.T) {
	_, address := serve(t, nil)
	client := connect(t, Options{Server: address, Verify: true, Timeout: time.Minute})
	sidecar := must(client.NewSidecar(t.Context(), []Blob{goodBlob}))
	expect(t, VerifyCellProofs(sidecar.Blobs, sidecar.Commitments, sidecar.Proofs), nil)
	expect(t, client.Counts(), Counts{Fallback: 1, Outages: 1})
}

func TestACancelledCallIsNoOutage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, address := serve(t, func(call context.Context) error { cancel(); return hang(call) })
	client := connect(t, Options{Server: address, Timeout: time.Minute})
	_, err := client.NewSidecar(ctx, []Blob{goodBlob})
	expect(t, err, context.Canceled)
	expect(t, client.Counts(), Counts{})
}

func TestAnAddressThatHasNeverAnsweredGetsFiveAttempts(t *testing.T) {
	service, address := serve(t, refuse(codes.Unavailable))
	_, err := connect(t, Options{Server: address, NoFallback: true, Timeout: time.Hour}).NewSidecar(t.Context(), nil)
	expect(t, status.Code(err), codes.Unavailable)
	expect(t, service.calls.Load(), int64(5))
}

func TestTheEnvironmentGivesTheToken(t *testing.T) {
	headers := make(chan metadata.MD, 1)
	_, address := serve(t, func(ctx context.Context) error {
		received, _ := metadata.FromIncomingContext(ctx)
		headers <- received
		return nil
	})
	tokens := filepath.Join(t.TempDir(), "tokens")
	expect(t, os.WriteFile(tokens, []byte("\ufeff# ours\r\n sesame\r\n"), 0o600), nil)
	t.Setenv("FK20_SERVER", address)
	t.Setenv("FK20_TOKEN_FILE", tokens)
	must(connect(t, must(OptionsFromEnvironment())).NewSidecar(t.Context(), nil))
	received := <-headers
	expect(t, received["authorization"], []string{"Bearer sesame"})
	expect(t, received["fk20-setup-digest"], []string{mainnetSetupDigest})
}

// FK20_SERVER must name a real server.
func TestARealServerAnswersAsGoEthereumDoes(t *testing.T) {
	if os.Getenv("FK20_SERVER") == "" {
		t.Skip("FK20_SERVER is not set")
	}
	both := func(results ...any) []any { return results }
	commitment, modulus := must(geth.BlobToCommitment(&goodBlob)), Point{0xff}
	var callers sync.WaitGroup
	for _, blob := range []*Blob{&goodBlob, &badBlob, {}, nil} {
		callers.Go(func() {
			for _, pair := range [][2][]any{
				{both(BlobToCommitment(blob)), both(geth.BlobToCommitment(blob))},
				{both(ComputeCellProofs(blob)), both(geth.ComputeCellProofs(blob))},
				{both(ComputeProof(blob, Point{31: 5})), both(geth.ComputeProof(blob, Point{31: 5}))},
				{both(ComputeProof(blob, modulus)), both(geth.ComputeProof(blob, modulus))},
				{both(ComputeBlobProof(blob, commitment)), both(geth.ComputeBlobProof(blob, commitment))},
				{both(ComputeBlobProof(blob, Commitment{})), both(geth.ComputeBlobProof(blob, Commitment{}))},
			} {
				last := len(pair[0]) - 1
				if fmt.Sprint(pair[0]) != fmt.Sprint(pair[1]) || !reflect.DeepEqual(pair[0][last], pair[1][last]) {
					t.Errorf("got %.99v, want %.99v", pair[0], pair[1])
				}
			}
		})
	}
	callers.Wait()
	expect(t, Default().Counts(), Counts{Service: 8})

	_, cause := geth.BlobToCommitment(&badBlob)
	strict := must(OptionsFromEnvironment())
	strict.NoFallback = true
	for _, client := range []*Client{Default(), connect(t, strict), new(Client)} {
		_, err := client.NewSidecar(t.Context(), []Blob{goodBlob, goodBlob, badBlob})
		var bad *BadBlobError
		expect(t, errors.As(err, &bad) && bad.Index == 2 && errors.Is(err, cause), true)
	}
}
