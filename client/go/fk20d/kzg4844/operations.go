package kzg4844

import (
	"context"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/core/types"
	geth "github.com/ethereum/go-ethereum/crypto/kzg4844"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"fk20d/fk20v1"
)

const (
	commitmentOutput = fk20v1.Output_OUTPUT_COMMITMENT
	cellProofsOutput = fk20v1.Output_OUTPUT_CELL_PROOFS
	blobProofOutput  = fk20v1.Output_OUTPUT_BLOB_PROOF
)

var errBadReply = status.Error(codes.DataLoss, "the service's reply has the wrong size")

// BadBlobError says which of several blobs is malformed.
type BadBlobError struct {
	Index int
	Err   error // go-ethereum's error for it.
}

func (e *BadBlobError) Error() string { return fmt.Sprintf("blob %d: %v", e.Index, e.Err) }
func (e *BadBlobError) Unwrap() error { return e.Err }

// NewSidecar makes the version-1 sidecar of a blob transaction, with each blob's commitment and cell
// proofs, in one round trip. The sidecar shares blobs. A malformed one is a *BadBlobError.
func (c *Client) NewSidecar(ctx context.Context, blobs []Blob) (*types.BlobTxSidecar, error) {
	return run(ctx, c, c.sidecarJob(blobs))
}

func (c *Client) sidecarJob(blobs []Blob) job[*types.BlobTxSidecar] {
	var blamed error // By the service, and confirmed here.
	j := job[*types.BlobTxSidecar]{
		remote: func(ctx context.Context, service fk20v1.KzgServiceClient) (*types.BlobTxSidecar, error) {
			request := c.request(commitmentOutput, cellProofsOutput)
			if c.options.CheckCommitments && !c.options.Verify {
				request.Options.Outputs = append(request.Options.Outputs, blobProofOutput)
			}
			for i := range blobs {
				request.Blobs = append(request.Blobs, blobs[i][:])
			}
			results, err := prove(ctx, service, request)
			if blamed = confirmBlame(err, blobs); blamed != nil && c.options.NoFallback {
				return nil, blamed
			}
			if err != nil {
				return nil, err
			}
			if err := checkCommitments(request, results); err != nil {
				return nil, err
			}
			sidecar := types.NewBlobTxSidecar(types.BlobSidecarVersion1, blobs, nil, nil)
			for _, result := range results {
				sidecar.Commitments = append(sidecar.Commitments, Commitment(result.Commitment))
				sidecar.Proofs = append(sidecar.Proofs, splitProofs(result.CellProofs)...)
			}
			return sidecar, nil
		},
		local: func() (*types.BlobTxSidecar, error) {
			if blamed != nil {
				return nil, blamed
			}
			return localSidecar(blobs)
		},
	}
	if c.options.Verify {
		j.verify = func(s *types.BlobTxSidecar) error { return geth.VerifyCellProofs(s.Blobs, s.Commitments, s.Proofs) }
	}
	return j
}

// checkCommitments does so if the request asked for them and their blob proofs.
func checkCommitments(request *fk20v1.ProveRequest, results []*fk20v1.BlobResult) error {
	if outputs := request.Options.Outputs; !slices.Contains(outputs, commitmentOutput) || !slices.Contains(outputs, blobProofOutput) {
		return nil
	}
	var group errgroup.Group
	for i, result := range results {
		group.Go(func() error {
			return geth.VerifyBlobProof((*Blob)(request.Blobs[i]), Commitment(result.Commitment), Proof(result.BlobProof))
		})
	}
	if group.Wait() != nil {
		return status.Error(codes.DataLoss, "the service gave a wrong commitment")
	}
	return nil
}

// confirmBlame returns a *BadBlobError if the status names a blob that go-ethereum refuses too.
func confirmBlame(err error, blobs []Blob) error {
	for _, detail := range status.Convert(err).Details() {
		if bad, ok := detail.(*fk20v1.BadBlob); ok && int(bad.Index) < len(blobs) {
			if _, err := geth.BlobToCommitment(&blobs[bad.Index]); err != nil {
				return &BadBlobError{int(bad.Index), err}
			}
		}
	}
	return nil
}

func localSidecar(blobs []Blob) (*types.BlobTxSidecar, error) {
	commitments, proofs := make([]Commitment, len(blobs)), make([][]Proof, len(blobs))
	var group errgroup.Group
	for i := range blobs {
		var err error
		if commitments[i], err = geth.BlobToCommitment(&blobs[i]); err != nil {
			return nil, &BadBlobError{i, err}
		}
	}
	for i := range blobs {
		group.Go(func() (err error) {
			proofs[i], err = geth.ComputeCellProofs(&blobs[i])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return types.NewBlobTxSidecar(types.BlobSidecarVersion1, blobs, commitments, slices.Concat(proofs...)), nil
}

// BlobToCommitment returns what go-ethereum's does, as do the methods below.
func (c *Client) BlobToCommitment(ctx context.Context, blob *Blob) (Commitment, error) {
	local := func() (Commitment, error) { return geth.BlobToCommitment(blob) }
	request := c.request(commitmentOutput)
	if c.options.CheckCommitments {
		request = c.request(commitmentOutput, blobProofOutput)
	}
	return proveOne(ctx, c, blob, request, local,
		func(r *fk20v1.BlobResult) Commitment { return Commitment(r.Commitment) })
}

// ComputeBlobProof returns the proof of a version-0 sidecar.
func (c *Client) ComputeBlobProof(ctx context.Context, blob *Blob, commitment Commitment) (Proof, error) {
	request := c.request(blobProofOutput)
	request.Commitments = [][]byte{commitment[:]}
	local := func() (Proof, error) { return geth.ComputeBlobProof(blob, commitment) }
	return proveOne(ctx, c, blob, request, local, func(r *fk20v1.BlobResult) Proof { return Proof(r.BlobProof) })
}

// proveOne is for one MSM, which is done here if the service is not trusted at all.
func proveOne[T any](ctx context.Context, c *Client, blob *Blob, request *fk20v1.ProveRequest,
	local func() (T, error), pick func(*fk20v1.BlobResult) T,
) (T, error) {
	if blob == nil || c.options.Verify {
		return count(&c.local, local)
	}
	request.Blobs = [][]byte{blob[:]}
	return run(ctx, c, job[T]{local: local, remote: func(ctx context.Context, service fk20v1.KzgServiceClient) (none T, _ error) {
		results, err := prove(ctx, service, request)
		if err == nil {
			err = checkCommitments(request, results)
		}
		if err != nil {
			return none, err
		}
		return pick(results[0]), nil
	}})
}

// ComputeCellProofs returns a blob's 128 cell proofs.
func (c *Client) ComputeCellProofs(ctx context.Context, blob *Blob) ([]Proof, error) {
	if blob == nil {
		return geth.ComputeCellProofs(blob)
	}
	sidecar, err := c.NewSidecar(ctx, []Blob{*blob})
	if bad, ok := err.(*BadBlobError); ok {
		return nil, bad.Err
	}
	if err != nil {
		return nil, err
	}
	return sidecar.Proofs, nil
}

// ComputeProof opens a blob at a point.
func (c *Client) ComputeProof(ctx context.Context, blob *Blob, point Point) (Proof, Claim, error) {
	type opening struct {
		proof Proof
		claim Claim
	}
	local := func() (o opening, err error) {
		o.proof, o.claim, err = geth.ComputeProof(blob, point)
		return o, err
	}
	if blob == nil || c.options.Verify {
		o, err := count(&c.local, local)
		return o.proof, o.claim, err
	}
	request := &fk20v1.OpenRequest{Blobs: [][]byte{blob[:]}, Points: [][]byte{point[:]}, Priority: c.options.Priority}
	o, err := run(ctx, c, job[opening]{local: local, remote: func(ctx context.Context, service fk20v1.KzgServiceClient) (opening, error) {
		response, err := service.Open(ctx, request)
		if err != nil {
			return opening{}, err
		}
		all := response.Openings
		if len(all) != 1 || len(all[0].Proof) != len(Proof{}) || len(all[0].Value) != len(Claim{}) {
			return opening{}, errBadReply
		}
		return opening{Proof(all[0].Proof), Claim(all[0].Value)}, nil
	}})
	return o.proof, o.claim, err
}

func (c *Client) request(outputs ...fk20v1.Output) *fk20v1.ProveRequest {
	return &fk20v1.ProveRequest{Options: &fk20v1.Options{Outputs: outputs, Priority: c.options.Priority}}
}

// prove returns one result for each blob, and each has the outputs that were asked for.
func prove(ctx context.Context, service fk20v1.KzgServiceClient, request *fk20v1.ProveRequest) ([]*fk20v1.BlobResult, error) {
	response, err := service.Prove(ctx, request)
	if err != nil {
		return nil, err
	}
	lacks := func(output fk20v1.Output, value []byte, points int) bool {
		return slices.Contains(request.Options.Outputs, output) && len(value) != points*len(Proof{})
	}
	incomplete := func(r *fk20v1.BlobResult) bool {
		return lacks(commitmentOutput, r.Commitment, 1) || lacks(blobProofOutput, r.BlobProof, 1) ||
			lacks(cellProofsOutput, r.CellProofs, CellProofsPerBlob)
	}
	if len(response.Results) != len(request.Blobs) || slices.ContainsFunc(response.Results, incomplete) {
		return nil, errBadReply
	}
	return response.Results, nil
}

func splitProofs(packed []byte) (proofs []Proof) {
	for proof := range slices.Chunk(packed, len(Proof{})) {
		proofs = append(proofs, Proof(proof))
	}
	return proofs
}
