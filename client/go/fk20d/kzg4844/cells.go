//go:build !opgeth

// op-geth lacks these names, so build with -tags=opgeth beside it.

package kzg4844

import geth "github.com/ethereum/go-ethereum/crypto/kzg4844"

// Cell is go-ethereum's.
type Cell = geth.Cell

// And so are these.
const (
	CellsPerBlob = geth.CellsPerBlob
	DataPerBlob  = geth.DataPerBlob
)

// ComputeCells is go-ethereum's.
func ComputeCells(blobs []Blob) ([]Cell, error) { return geth.ComputeCells(blobs) }

// RecoverBlobs is go-ethereum's.
func RecoverBlobs(cells []Cell, cellIndices []uint64) ([]Blob, error) {
	return geth.RecoverBlobs(cells, cellIndices)
}

// RecoverCells is go-ethereum's.
func RecoverCells(cells []Cell, cellIndices []uint64) ([]Cell, error) {
	return geth.RecoverCells(cells, cellIndices)
}

// VerifyCells is go-ethereum's.
func VerifyCells(cells []Cell, commitments []Commitment, proofs []Proof, cellIndices []uint64) error {
	return geth.VerifyCells(cells, commitments, proofs, cellIndices)
}
