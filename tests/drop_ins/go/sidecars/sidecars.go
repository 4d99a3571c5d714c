// Package sidecars makes blobs, and their sidecar as go-ethereum's users do.
package sidecars

import (
	"math/rand/v2"

	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto/kzg4844"
)

// Blobs are dense, and the same each time.
func Blobs(count int) []kzg4844.Blob {
	random, blobs := rand.NewChaCha8([32]byte{}), make([]kzg4844.Blob, count)
	for i := range blobs {
		_, _ = random.Read(blobs[i][:])
		for element := 0; element < len(blobs[i]); element += 32 {
			blobs[i][element] &= 0x3f
		}
	}
	return blobs
}

// WithGeth goes one blob at a time.
func WithGeth(blobs []kzg4844.Blob) (*types.BlobTxSidecar, error) {
	sidecar := types.NewBlobTxSidecar(types.BlobSidecarVersion0, blobs, nil, nil)
	for i := range blobs {
		commitment, err := kzg4844.BlobToCommitment(&blobs[i])
		if err != nil {
			return nil, err
		}
		sidecar.Commitments = append(sidecar.Commitments, commitment)
	}
	return sidecar, sidecar.ToV1()
}
