package goethkzg

import (
	"fmt"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
)

// SerializeG1Point compresses a point.
func SerializeG1Point(point bls12381.G1Affine) G1Point { return point.Bytes() }

// SerializeScalar writes a field element big-endian.
func SerializeScalar(element fr.Element) Scalar { return element.Bytes() }

// SerializePoly packs exactly ScalarsPerBlob values, and panics for any other number.
func SerializePoly(values []fr.Element) *Blob {
	if len(values) != ScalarsPerBlob {
		panic(fmt.Sprintf("a blob has %d elements, not %d", ScalarsPerBlob, len(values)))
	}
	packed := make([]byte, 0, len(Blob{}))
	for _, value := range values {
		packed = append(packed, value.Marshal()...)
	}
	return (*Blob)(packed)
}

// DeserializeKZGCommitment decompresses a commitment, and checks that it is in G1.
func DeserializeKZGCommitment(commitment KZGCommitment) (bls12381.G1Affine, error) {
	var point bls12381.G1Affine
	if _, err := point.SetBytes(commitment[:]); err != nil {
		return bls12381.G1Affine{}, err
	}
	return point, nil
}

// DeserializeKZGProof does the same for a proof.
func DeserializeKZGProof(proof KZGProof) (bls12381.G1Affine, error) {
	return DeserializeKZGCommitment(KZGCommitment(proof))
}

// DeserializeScalar reads a field element, which must be below the modulus.
func DeserializeScalar(scalar Scalar) (fr.Element, error) {
	var element fr.Element
	if element.SetBytesCanonical(scalar[:]) != nil {
		return fr.Element{}, ErrNonCanonicalScalar
	}
	return element, nil
}

// DeserializeBlob reads each of a blob's field elements.
func DeserializeBlob(blob *Blob) (values []fr.Element, err error) {
	if blob == nil {
		return nil, ErrDeserializeNilInput
	}
	values = make([]fr.Element, ScalarsPerBlob)
	for i := range values {
		if values[i], err = DeserializeScalar(Scalar(blob[i*SerializedScalarSize:])); err != nil {
			return nil, err
		}
	}
	return values, nil
}
