// Package goethkzg stands in for github.com/crate-crypto/go-eth-kzg, with its names, types and
// errors. libfk20 does the work, on an fk20d service or on this CPU, as the environment says.
//
// An outage of the service is never an error. The arguments that count goroutines are ignored.
package goethkzg

import (
	"errors"

	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
)

// Sizes in bytes, and counts.
const (
	CompressedG1Size     = 48
	CompressedG2Size     = 96
	SerializedScalarSize = 32
	ScalarsPerBlob       = 4096
	BytesPerCell         = 2048
	CellsPerExtBlob      = 128
)

// DomSepProtocol begins the input of the hash that gives a blob proof's challenge.
const DomSepProtocol = "FSBLOBVERIFY_V1_"

type (
	// G1Point is a compressed point of G1.
	G1Point [CompressedG1Size]byte
	// G2Point is a compressed point of G2.
	G2Point [CompressedG2Size]byte
	// Scalar is a field element, big-endian.
	Scalar [SerializedScalarSize]byte
	// Blob is a polynomial, as its values.
	Blob [ScalarsPerBlob * SerializedScalarSize]byte
	// Cell is a 128th of an extended blob.
	Cell [BytesPerCell]byte
	// KZGCommitment commits to a blob.
	KZGCommitment G1Point
	// KZGProof opens a commitment.
	KZGProof G1Point
)

// BlsModulus is the order of the scalar field, big-endian.
var BlsModulus = [32]byte(fr.Modulus().Bytes())

// PointAtInfinity is the identity of G1, compressed.
var PointAtInfinity = [48]byte{0xc0}

// The errors of go-eth-kzg, whose texts callers may compare too.
var (
	ErrBatchLengthCheck                = errors.New("all designated elements in the batch should have the same size")
	ErrNonCanonicalScalar              = errors.New("scalar is not canonical when interpreted as a big integer in big-endian")
	ErrInvalidCellID                   = errors.New("cell ID should be less than CellsPerExtBlob")
	ErrInvalidRowIndex                 = errors.New("row index should be less than the number of row commitments")
	ErrDeserializeNilInput             = errors.New("cannot not deserialize nil input")
	ErrNumCellIDsNotEqualNumCells      = errors.New("number of cell IDs should be equal to the number of cells")
	ErrCellIDsNotOrdered               = errors.New("cell IDs are not ordered (ascending)")
	ErrFoundInvalidCellID              = errors.New("cell ID should be less than CellsPerExtBlob")
	ErrNotEnoughCellsForReconstruction = errors.New("not enough cells to perform reconstruction")
	ErrNumCosetEvaluationsCheck        = errors.New("expected number of coset evaluations to be `CellsPerExtBlob`")
	ErrCosetEvaluationLengthCheck      = errors.New("expected coset evaluations to have `ScalarsPerCell` number of field elements")
	ErrNumProofsCheck                  = errors.New("expected number of proofs to be `CellsPerExtBlob`")

	errFalseProof = errors.New("can't verify opening proof")
)
