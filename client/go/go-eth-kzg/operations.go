package goethkzg

// #include <fk20.h>
import "C"

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"unsafe"

	"github.com/crate-crypto/go-eth-kzg/internal/core"
)

type code = C.C_KZG_RET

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

// run makes a call, and returns go-eth-kzg's error for its refusal. Callers take any error for a
// peer's fault, so a machine that is out of memory panics, as Go itself would.
func (c *Context) run(commitments []KZGCommitment, proofs []KZGProof, call func(*C.KZGSettings) code) (err error) {
	outcome := core.Run(func() code { return call(c.settings) })
	runtime.KeepAlive(c)
	switch {
	case outcome.Code == C.C_KZG_OK:
		return nil
	case outcome.Code != C.C_KZG_BADARGS:
		panic("libfk20 cannot compute on this machine: " + outcome.Text)
	case outcome.Argument == C.FK20_ARGUMENT_COMMITMENTS:
		_, err = DeserializeKZGCommitment(commitments[outcome.Index]) // For gnark's own words.
	case outcome.Argument == C.FK20_ARGUMENT_PROOFS:
		_, err = DeserializeKZGProof(proofs[outcome.Index])
	}
	return cmp.Or(err, errorsByFault[outcome.Fault], errors.New(outcome.Text))
}

var errorsByFault = map[int]error{
	C.FK20_FAULT_NULL:         ErrDeserializeNilInput,
	C.FK20_FAULT_COUNT:        ErrNotEnoughCellsForReconstruction,
	C.FK20_FAULT_ELEMENT:      ErrNonCanonicalScalar,
	C.FK20_FAULT_INDEX_RANGE:  ErrInvalidCellID,
	C.FK20_FAULT_INCONSISTENT: errors.New("the cells do not belong to one blob"),
}

func (c *Context) verify(commitments []KZGCommitment, proofs []KZGProof, call func(*C.bool, *C.KZGSettings) code) error {
	var ok C.bool
	if err := c.run(commitments, proofs, func(s *C.KZGSettings) code { return call(&ok, s) }); err != nil || ok {
		return err
	}
	return errFalseProof
}

// BlobToKZGCommitment is the specification's blob_to_kzg_commitment.
func (c *Context) BlobToKZGCommitment(blob *Blob, _ int) (commitment KZGCommitment, err error) {
	err = c.run(nil, nil, func(s *C.KZGSettings) code {
		return C.blob_to_kzg_commitment(as[C.Bytes48](&commitment), as[C.Blob](blob), s)
	})
	return commitment, err
}

// ComputeKZGProof is compute_kzg_proof.
func (c *Context) ComputeKZGProof(blob *Blob, point Scalar, _ int) (proof KZGProof, value Scalar, err error) {
	err = c.run(nil, nil, func(s *C.KZGSettings) code {
		return C.compute_kzg_proof(as[C.Bytes48](&proof), as[C.Bytes32](&value), as[C.Blob](blob), as[C.Bytes32](&point), s)
	})
	return proof, value, err
}

// ComputeBlobKZGProof is compute_blob_kzg_proof.
func (c *Context) ComputeBlobKZGProof(blob *Blob, commitment KZGCommitment, _ int) (proof KZGProof, err error) {
	err = c.run([]KZGCommitment{commitment}, nil, func(s *C.KZGSettings) code {
		return C.compute_blob_kzg_proof(as[C.Bytes48](&proof), as[C.Blob](blob), as[C.Bytes48](&commitment), s)
	})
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

func (c *Context) allCells(fill func(*C.Cell, *C.KZGSettings) code) (pointers [CellsPerExtBlob]*Cell, _ error) {
	cells := new([CellsPerExtBlob]Cell)
	if err := c.run(nil, nil, func(s *C.KZGSettings) code { return fill(as[C.Cell](cells), s) }); err != nil {
		return pointers, err
	}
	for i := range cells {
		pointers[i] = &cells[i]
	}
	return pointers, nil
}

func (c *Context) extend(blob *Blob, proofs []KZGProof) ([CellsPerExtBlob]*Cell, error) {
	return c.allCells(func(cells *C.Cell, s *C.KZGSettings) code {
		return C.compute_cells_and_kzg_proofs(cells, first[C.Bytes48](proofs), as[C.Blob](blob), s)
	})
}

// go-eth-kzg looks at the order of the indices first, and has its own error for their range.
func (c *Context) recover(cellIDs []uint64, cells []*Cell, proofs []KZGProof) (none [CellsPerExtBlob]*Cell, _ error) {
	switch {
	case len(cellIDs) != len(cells):
		return none, ErrNumCellIDsNotEqualNumCells
	case !slices.IsSorted(cellIDs) || len(slices.Compact(slices.Clone(cellIDs))) < len(cellIDs):
		return none, ErrCellIDsNotOrdered
	case len(cellIDs) > 0 && slices.Max(cellIDs) >= CellsPerExtBlob:
		return none, ErrFoundInvalidCellID
	}
	return c.allCells(func(all *C.Cell, s *C.KZGSettings) code {
		return C.recover_cells_and_kzg_proofs(all, first[C.Bytes48](proofs),
			first[C.uint64_t](cellIDs), first[C.Cell](gather(cells)), C.uint64_t(len(cells)), s)
	})
}

// VerifyKZGProof is verify_kzg_proof. Like the other verifiers, it returns nil for a true proof.
func (c *Context) VerifyKZGProof(commitment KZGCommitment, point, value Scalar, proof KZGProof) error {
	return c.verify([]KZGCommitment{commitment}, []KZGProof{proof}, func(ok *C.bool, s *C.KZGSettings) code {
		return C.verify_kzg_proof(ok, as[C.Bytes48](&commitment), as[C.Bytes32](&point), as[C.Bytes32](&value), as[C.Bytes48](&proof), s)
	})
}

// VerifyBlobKZGProof is verify_blob_kzg_proof.
func (c *Context) VerifyBlobKZGProof(blob *Blob, commitment KZGCommitment, proof KZGProof) error {
	return c.verify([]KZGCommitment{commitment}, []KZGProof{proof}, func(ok *C.bool, s *C.KZGSettings) code {
		return C.verify_blob_kzg_proof(ok, as[C.Blob](blob), as[C.Bytes48](&commitment), as[C.Bytes48](&proof), s)
	})
}

// VerifyBlobKZGProofBatch is verify_blob_kzg_proof_batch.
func (c *Context) VerifyBlobKZGProofBatch(blobs []*Blob, commitments []KZGCommitment, proofs []KZGProof) error {
	if len(commitments) != len(blobs) || len(proofs) != len(blobs) {
		return ErrBatchLengthCheck
	}
	return c.verify(commitments, proofs, func(ok *C.bool, s *C.KZGSettings) code {
		return C.verify_blob_kzg_proof_batch(ok, first[C.Blob](gather(blobs)), first[C.Bytes48](commitments),
			first[C.Bytes48](proofs), C.uint64_t(len(blobs)), s)
	})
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
	return c.verify(commitments, proofs, func(ok *C.bool, s *C.KZGSettings) code {
		return C.verify_cell_kzg_proof_batch(ok, first[C.Bytes48](commitments), first[C.uint64_t](cellIDs),
			first[C.Cell](gather(cells)), first[C.Bytes48](proofs), C.uint64_t(len(cells)), s)
	})
}
