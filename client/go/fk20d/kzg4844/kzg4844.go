// Package kzg4844 is go-ethereum's crypto/kzg4844, with the proving done by an fk20d service. It is
// pure Go. Change the import, and set FK20_SERVER:
//
//	import "fk20d/kzg4844"
//
//	sidecar, err := kzg4844.NewSidecar(ctx, blobs)
//
// Whenever the service cannot answer, go-ethereum's own code does, so an outage is never an error.
// Verification is always go-ethereum's. For a context on each call, or for settings that do not come
// from the environment, make a [Client].
package kzg4844

import (
	"context"
	"hash"
	"log/slog"
	"sync"

	"github.com/ethereum/go-ethereum/core/types"
	geth "github.com/ethereum/go-ethereum/crypto/kzg4844"
)

// These are go-ethereum's own types.
type (
	Blob       = geth.Blob
	Claim      = geth.Claim
	Commitment = geth.Commitment
	Point      = geth.Point
	Proof      = geth.Proof
)

// CellProofsPerBlob is go-ethereum's.
const CellProofsPerBlob = geth.CellProofsPerBlob

// Default is the client of the package's functions. It reads the environment on first use. If that
// cannot be right, it logs why and leaves the work to go-ethereum.
var Default = sync.OnceValue(func() *Client {
	options, err := OptionsFromEnvironment()
	if err == nil {
		var client *Client
		if client, err = New(options); err == nil {
			return client
		}
	}
	slog.Error("fk20: using the CPU", "cause", err)
	return new(Client)
})

// NewSidecar is [Client.NewSidecar] of the default client.
func NewSidecar(ctx context.Context, blobs []Blob) (*types.BlobTxSidecar, error) {
	return Default().NewSidecar(ctx, blobs)
}

// BlobToCommitment is [Client.BlobToCommitment] of the default client.
func BlobToCommitment(blob *Blob) (Commitment, error) {
	return Default().BlobToCommitment(context.Background(), blob)
}

// ComputeProof is [Client.ComputeProof] of the default client.
func ComputeProof(blob *Blob, point Point) (Proof, Claim, error) {
	return Default().ComputeProof(context.Background(), blob, point)
}

// ComputeBlobProof is [Client.ComputeBlobProof] of the default client.
func ComputeBlobProof(blob *Blob, commitment Commitment) (Proof, error) {
	return Default().ComputeBlobProof(context.Background(), blob, commitment)
}

// ComputeCellProofs is [Client.ComputeCellProofs] of the default client.
func ComputeCellProofs(blob *Blob) ([]Proof, error) {
	return Default().ComputeCellProofs(context.Background(), blob)
}

// UseCKZG picks go-ethereum's library for the work that is done here.
func UseCKZG(use bool) error { return geth.UseCKZG(use) }

// CalcBlobHashV1 is go-ethereum's.
func CalcBlobHashV1(hasher hash.Hash, commitment *Commitment) [32]byte {
	return geth.CalcBlobHashV1(hasher, commitment)
}

// IsValidVersionedHash is go-ethereum's.
func IsValidVersionedHash(h []byte) bool { return geth.IsValidVersionedHash(h) }

// VerifyProof is go-ethereum's.
func VerifyProof(commitment Commitment, point Point, claim Claim, proof Proof) error {
	return geth.VerifyProof(commitment, point, claim, proof)
}

// VerifyBlobProof is go-ethereum's.
func VerifyBlobProof(blob *Blob, commitment Commitment, proof Proof) error {
	return geth.VerifyBlobProof(blob, commitment, proof)
}

// VerifyCellProofs is go-ethereum's.
func VerifyCellProofs(blobs []Blob, commitments []Commitment, proofs []Proof) error {
	return geth.VerifyCellProofs(blobs, commitments, proofs)
}
