package goethkzg

// #include <fk20.h>
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"
)

// as views a value as the C type of the same bytes.
func as[To, From any](value *From) *To { return (*To)(unsafe.Pointer(value)) }

func first[To, From any](values []From) *To { return as[To](unsafe.SliceData(values)) }

// gather lays values back to back. If one is nil it returns nothing, which libfk20 refuses.
func gather[T any](pointers []*T) []T {
	if slices.Contains(pointers, nil) {
		return nil
	}
	values := make([]T, len(pointers))
	for i, pointer := range pointers {
		values[i] = *pointer
	}
	return values
}

// malformed says whether libfk20 refused the input. Callers take any error for a peer's fault, so
// a machine that is out of memory panics, as Go itself would.
func malformed(code C.C_KZG_RET) bool {
	if code != C.C_KZG_OK && code != C.C_KZG_BADARGS {
		panic(fmt.Sprintf("libfk20 cannot compute on this machine: code %d", code))
	}
	return code == C.C_KZG_BADARGS
}

func verdict(ok C.bool) error {
	if !ok {
		return errFalseProof
	}
	return nil
}

// BlobToKZGCommitment is the specification's blob_to_kzg_commitment.
func (c *Context) BlobToKZGCommitment(blob *Blob, _ int) (commitment KZGCommitment, err error) {
	if malformed(C.blob_to_kzg_commitment(as[C.Bytes48](&commitment), as[C.Blob](blob), c.settings)) {
		err = blame(blob)
	}
	return commitment, err
}

// ComputeKZGProof is compute_kzg_proof.
func (c *Context) ComputeKZGProof(blob *Blob, point Scalar, _ int) (proof KZGProof, value Scalar, err error) {
	if malformed(C.compute_kzg_proof(as[C.Bytes48](&proof), as[C.Bytes32](&value),
		as[C.Blob](blob), as[C.Bytes32](&point), c.settings)) {
		err = blame(blob, point)
	}
	return proof, value, err
}

// ComputeBlobKZGProof is compute_blob_kzg_proof.
func (c *Context) ComputeBlobKZGProof(blob *Blob, commitment KZGCommitment, _ int) (proof KZGProof, err error) {
	if malformed(C.compute_blob_kzg_proof(as[C.Bytes48](&proof), as[C.Blob](blob), as[C.Bytes48](&commitment), c.settings)) {
		err = blame(blob, commitment)
	}
	return proof, err
}

// ComputeCells is compute_cells.
func (c *Context) ComputeCells(blob *Blob, _ int) ([CellsPerExtBlob]*Cell, error) {
	return c.extend(blob, nil)
}

// ComputeCellsAndKZGProofs is compute_cells_and_kzg_proofs.
func (c *Context) ComputeCellsAndKZGProofs(blob *Blob, _ int) (cells [CellsPerExtBlob]*Cell, proofs [CellsPerExtBlob]KZGProof, err error) {
	cells, err = c.extend(blob, proofs[:])
	return cells, proofs, err
}

// RecoverCells is recover_cells_and_kzg_proofs without the proofs.
func (c *Context) RecoverCells(cellIDs []uint64, cells []*Cell, _ int) ([CellsPerExtBlob]*Cell, error) {
	return c.recover(cellIDs, cells, nil)
}

// RecoverCellsAndComputeKZGProofs is recover_cells_and_kzg_proofs.
func (c *Context) RecoverCellsAndComputeKZGProofs(cellIDs []uint64, cells []*Cell, _ int) (all [CellsPerExtBlob]*Cell, proofs [CellsPerExtBlob]KZGProof, err error) {
	all, err = c.recover(cellIDs, cells, proofs[:])
	return all, proofs, err
}

func pointersTo(cells *[CellsPerExtBlob]Cell) (pointers [CellsPerExtBlob]*Cell) {
	for i := range cells {
		pointers[i] = &cells[i]
	}
	return pointers
}

func (c *Context) extend(blob *Blob, proofs []KZGProof) (none [CellsPerExtBlob]*Cell, _ error) {
	cells := new([CellsPerExtBlob]Cell)
	if malformed(C.compute_cells_and_kzg_proofs(as[C.Cell](cells), first[C.Bytes48](proofs), as[C.Blob](blob), c.settings)) {
		return none, blame(blob)
	}
	return pointersTo(cells), nil
}

func outOfRange(cellID uint64) bool { return cellID >= CellsPerExtBlob }

func (c *Context) recover(cellIDs []uint64, cells []*Cell, proofs []KZGProof) (none [CellsPerExtBlob]*Cell, _ error) {
	switch {
	case len(cellIDs) != len(cells):
		return none, ErrNumCellIDsNotEqualNumCells
	case !slices.IsSorted(cellIDs) || len(slices.Compact(slices.Clone(cellIDs))) < len(cellIDs):
		return none, ErrCellIDsNotOrdered
	case slices.ContainsFunc(cellIDs, outOfRange):
		return none, ErrFoundInvalidCellID
	case len(cellIDs) < CellsPerExtBlob/2:
		return none, ErrNotEnoughCellsForReconstruction
	}
	all := new([CellsPerExtBlob]Cell)
	if malformed(C.recover_cells_and_kzg_proofs(as[C.Cell](all), first[C.Bytes48](proofs),
		first[C.uint64_t](cellIDs), first[C.Cell](gather(cells)), C.uint64_t(len(cells)), c.settings)) {
		if err := blame(each(cells)...); !errors.Is(err, errMalformed) {
			return none, err
		}
		return none, errInconsistentCells
	}
	return pointersTo(all), nil
}

// VerifyKZGProof is verify_kzg_proof. Like the other verifiers, it returns nil for a true proof.
func (c *Context) VerifyKZGProof(commitment KZGCommitment, point, value Scalar, proof KZGProof) error {
	var ok C.bool
	if malformed(C.verify_kzg_proof(&ok, as[C.Bytes48](&commitment), as[C.Bytes32](&point),
		as[C.Bytes32](&value), as[C.Bytes48](&proof), c.settings)) {
		return blame(value, point, commitment, proof)
	}
	return verdict(ok)
}

// VerifyBlobKZGProof is verify_blob_kzg_proof.
func (c *Context) VerifyBlobKZGProof(blob *Blob, commitment KZGCommitment, proof KZGProof) error {
	var ok C.bool
	if malformed(C.verify_blob_kzg_proof(&ok, as[C.Blob](blob), as[C.Bytes48](&commitment), as[C.Bytes48](&proof), c.settings)) {
		return blame(blob, commitment, proof)
	}
	return verdict(ok)
}

// VerifyBlobKZGProofBatch is verify_blob_kzg_proof_batch.
func (c *Context) VerifyBlobKZGProofBatch(blobs []*Blob, commitments []KZGCommitment, proofs []KZGProof) error {
	if len(commitments) != len(blobs) || len(proofs) != len(blobs) {
		return ErrBatchLengthCheck
	}
	var ok C.bool
	if malformed(C.verify_blob_kzg_proof_batch(&ok, first[C.Blob](gather(blobs)), first[C.Bytes48](commitments),
		first[C.Bytes48](proofs), C.uint64_t(len(blobs)), c.settings)) {
		var inputs []any
		for i, blob := range blobs {
			inputs = append(inputs, commitments[i], proofs[i], blob)
		}
		return blame(inputs...)
	}
	return verdict(ok)
}

// VerifyBlobKZGProofBatchPar is VerifyBlobKZGProofBatch, which uses every core already.
func (c *Context) VerifyBlobKZGProofBatchPar(blobs []*Blob, commitments []KZGCommitment, proofs []KZGProof) error {
	return c.VerifyBlobKZGProofBatch(blobs, commitments, proofs)
}

// VerifyCellKZGProofBatch is verify_cell_kzg_proof_batch.
func (c *Context) VerifyCellKZGProofBatch(commitments []KZGCommitment, cellIDs []uint64, cells []*Cell, proofs []KZGProof) error {
	if len(commitments) != len(cells) || len(cellIDs) != len(cells) || len(proofs) != len(cells) {
		return ErrBatchLengthCheck
	}
	if slices.ContainsFunc(cellIDs, outOfRange) {
		return ErrInvalidCellID
	}
	var ok C.bool
	if malformed(C.verify_cell_kzg_proof_batch(&ok, first[C.Bytes48](commitments), first[C.uint64_t](cellIDs),
		first[C.Cell](gather(cells)), first[C.Bytes48](proofs), C.uint64_t(len(cells)), c.settings)) {
		return blame(slices.Concat(each(commitments), each(proofs), each(cells))...)
	}
	return verdict(ok)
}
