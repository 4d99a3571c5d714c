// Package ckzg4844 stands in for the Go binding of c-kzg-4844, with its names, types and errors.
// libfk20 does the work, on an fk20d service or on this CPU, as the environment says.
//
// An outage of the service is never an error. Every operation panics unless a setup is loaded.
package ckzg4844

// #cgo CPPFLAGS: -DFK20_PREFIXED_SYMBOLS -I${SRCDIR}/../../../../c
// #include <fk20.h>
// #include <stdlib.h>
import "C"

import (
	"bytes"
	"encoding/hex"
	"errors"
	"unsafe"
)

// Sizes, as the specification names them.
const (
	BytesPerBlob         = C.BYTES_PER_BLOB
	BytesPerCell         = C.BYTES_PER_CELL
	BytesPerCommitment   = C.BYTES_PER_COMMITMENT
	BytesPerFieldElement = C.BYTES_PER_FIELD_ELEMENT
	BytesPerProof        = C.BYTES_PER_PROOF
	CellsPerExtBlob      = C.CELLS_PER_EXT_BLOB
	FieldElementsPerBlob = C.FIELD_ELEMENTS_PER_BLOB
	FieldElementsPerCell = C.FIELD_ELEMENTS_PER_CELL
)

// Values, as the specification names them.
type (
	Bytes32       [32]byte
	Bytes48       [48]byte
	KZGCommitment Bytes48
	KZGProof      Bytes48
	Blob          [BytesPerBlob]byte
	Cell          [BytesPerCell]byte
)

// One error for each of the C functions' return codes.
var (
	ErrBadArgs = errors.New("bad arguments")
	ErrError   = errors.New("unexpected error")
	ErrMalloc  = errors.New("malloc failed")
)

func errorOf(code C.C_KZG_RET) error {
	return [...]error{C.C_KZG_OK: nil, C.C_KZG_BADARGS: ErrBadArgs, C.C_KZG_ERROR: ErrError, C.C_KZG_MALLOC: ErrMalloc}[code]
}

// as views a value as the C type of the same bytes.
func as[To, From any](value *From) *To { return (*To)(unsafe.Pointer(value)) }

func first[To, From any](values []From) *To { return as[To](unsafe.SliceData(values)) }

func decode(into, text []byte) error {
	digits := bytes.TrimPrefix(text, []byte("0x"))
	if len(digits) != hex.EncodedLen(len(into)) {
		return ErrBadArgs
	}
	_, err := hex.Decode(into, digits)
	return err
}

// UnmarshalText reads hex, with or without "0x".
func (b *Bytes32) UnmarshalText(text []byte) error { return decode(b[:], text) }

// UnmarshalText reads hex, with or without "0x".
func (b *Bytes48) UnmarshalText(text []byte) error { return decode(b[:], text) }

// UnmarshalText reads hex, with or without "0x".
func (b *Blob) UnmarshalText(text []byte) error { return decode(b[:], text) }

// UnmarshalText reads hex, with or without "0x".
func (c *Cell) UnmarshalText(text []byte) error { return decode(c[:], text) }

var settings = new(C.KZGSettings)

func loaded() *C.KZGSettings {
	if settings.handle == nil {
		panic("trusted setup isn't loaded")
	}
	return settings
}

func unloaded() *C.KZGSettings {
	if settings.handle != nil {
		panic("trusted setup is already loaded")
	}
	return settings
}

// LoadTrustedSetup loads the process's one setup from packed points.
func LoadTrustedSetup(g1Monomial, g1Lagrange, g2Monomial []byte, precompute uint) error {
	return errorOf(C.load_trusted_setup(unloaded(),
		first[C.uint8_t](g1Monomial), C.uint64_t(len(g1Monomial)),
		first[C.uint8_t](g1Lagrange), C.uint64_t(len(g1Lagrange)),
		first[C.uint8_t](g2Monomial), C.uint64_t(len(g2Monomial)), C.uint64_t(precompute)))
}

// LoadTrustedSetupFile loads it from a file, and panics if that cannot be read.
func LoadTrustedSetupFile(path string, precompute uint) error {
	out := unloaded()
	name, mode := C.CString(path), C.CString("re")
	defer C.free(unsafe.Pointer(name))
	defer C.free(unsafe.Pointer(mode))
	file := C.fopen(name, mode)
	if file == nil {
		panic("error reading trusted setup")
	}
	defer C.fclose(file)
	return errorOf(C.load_trusted_setup_file(out, file, C.uint64_t(precompute)))
}

// FreeTrustedSetup unloads it.
func FreeTrustedSetup() { C.free_trusted_setup(loaded()) }

// BlobToKZGCommitment is blob_to_kzg_commitment.
func BlobToKZGCommitment(blob *Blob) (commitment KZGCommitment, err error) {
	err = errorOf(C.blob_to_kzg_commitment(as[C.Bytes48](&commitment), as[C.Blob](blob), loaded()))
	return commitment, err
}

// ComputeKZGProof is compute_kzg_proof.
func ComputeKZGProof(blob *Blob, z Bytes32) (proof KZGProof, y Bytes32, err error) {
	err = errorOf(C.compute_kzg_proof(as[C.Bytes48](&proof), as[C.Bytes32](&y), as[C.Blob](blob), as[C.Bytes32](&z), loaded()))
	return proof, y, err
}

// ComputeBlobKZGProof is compute_blob_kzg_proof.
func ComputeBlobKZGProof(blob *Blob, commitment Bytes48) (proof KZGProof, err error) {
	err = errorOf(C.compute_blob_kzg_proof(as[C.Bytes48](&proof), as[C.Blob](blob), as[C.Bytes48](&commitment), loaded()))
	return proof, err
}

// ComputeCells is compute_cells.
func ComputeCells(blob *Blob) (cells [CellsPerExtBlob]Cell, err error) {
	err = errorOf(C.compute_cells_and_kzg_proofs(as[C.Cell](&cells), nil, as[C.Blob](blob), loaded()))
	return cells, err
}

// ComputeCellsAndKZGProofs is compute_cells_and_kzg_proofs.
func ComputeCellsAndKZGProofs(blob *Blob) (cells [CellsPerExtBlob]Cell, proofs [CellsPerExtBlob]KZGProof, err error) {
	err = errorOf(C.compute_cells_and_kzg_proofs(as[C.Cell](&cells), as[C.Bytes48](&proofs), as[C.Blob](blob), loaded()))
	return cells, proofs, err
}

// RecoverCellsAndKZGProofs is recover_cells_and_kzg_proofs.
func RecoverCellsAndKZGProofs(cellIndices []uint64, cells []Cell) (all [CellsPerExtBlob]Cell, proofs [CellsPerExtBlob]KZGProof, err error) {
	err = recoverInto(all[:], proofs[:], cellIndices, cells)
	return all, proofs, err
}

// RecoverCells is the same without the proofs.
func RecoverCells(cellIndices []uint64, cells []Cell) (all [CellsPerExtBlob]Cell, err error) {
	err = recoverInto(all[:], nil, cellIndices, cells)
	return all, err
}

func recoverInto(all []Cell, proofs []KZGProof, cellIndices []uint64, cells []Cell) error {
	s := loaded()
	if len(cellIndices) != len(cells) {
		return ErrBadArgs
	}
	return errorOf(C.recover_cells_and_kzg_proofs(first[C.Cell](all), first[C.Bytes48](proofs),
		first[C.uint64_t](cellIndices), first[C.Cell](cells), C.uint64_t(len(cells)), s))
}

// VerifyKZGProof is verify_kzg_proof.
func VerifyKZGProof(commitment Bytes48, z, y Bytes32, proof Bytes48) (ok bool, err error) {
	err = errorOf(C.verify_kzg_proof(as[C.bool](&ok), as[C.Bytes48](&commitment), as[C.Bytes32](&z),
		as[C.Bytes32](&y), as[C.Bytes48](&proof), loaded()))
	return ok, err
}

// VerifyBlobKZGProof is verify_blob_kzg_proof.
func VerifyBlobKZGProof(blob *Blob, commitment, proof Bytes48) (ok bool, err error) {
	err = errorOf(C.verify_blob_kzg_proof(as[C.bool](&ok), as[C.Blob](blob), as[C.Bytes48](&commitment), as[C.Bytes48](&proof), loaded()))
	return ok, err
}

// VerifyBlobKZGProofBatch is verify_blob_kzg_proof_batch.
func VerifyBlobKZGProofBatch(blobs []Blob, commitments, proofs []Bytes48) (ok bool, err error) {
	s := loaded()
	if len(commitments) != len(blobs) || len(proofs) != len(blobs) {
		return false, ErrBadArgs
	}
	err = errorOf(C.verify_blob_kzg_proof_batch(as[C.bool](&ok), first[C.Blob](blobs), first[C.Bytes48](commitments),
		first[C.Bytes48](proofs), C.uint64_t(len(blobs)), s))
	return ok, err
}

// VerifyCellKZGProofBatch is verify_cell_kzg_proof_batch.
func VerifyCellKZGProofBatch(commitments []Bytes48, cellIndices []uint64, cells []Cell, proofs []Bytes48) (ok bool, err error) {
	s := loaded()
	if len(commitments) != len(cells) || len(cellIndices) != len(cells) || len(proofs) != len(cells) {
		return false, ErrBadArgs
	}
	err = errorOf(C.verify_cell_kzg_proof_batch(as[C.bool](&ok), first[C.Bytes48](commitments), first[C.uint64_t](cellIndices),
		first[C.Cell](cells), first[C.Bytes48](proofs), C.uint64_t(len(cells)), s))
	return ok, err
}
