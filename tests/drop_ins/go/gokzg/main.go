// The runner of conformance.py for go-eth-kzg. An error's answer also has its text.
package main

import (
	"log"

	kzg "github.com/crate-crypto/go-eth-kzg"

	p "dropins/protocol"
)

func verdict(err error) string {
	if err != nil && err.Error() == "can't verify opening proof" {
		return "false"
	}
	return p.Show(true, err)
}

func main() {
	c, err := kzg.NewContext4096Secure()
	if err != nil {
		log.Fatal(err)
	}
	blob, scalar, commitment, proof := p.One[kzg.Blob], p.One[kzg.Scalar], p.One[kzg.KZGCommitment], p.One[kzg.KZGProof]
	cells, commitments, proofs := p.Pointers[kzg.Cell], p.Many[kzg.KZGCommitment], p.Many[kzg.KZGProof]
	p.Serve(func(name string, a []string) string {
		switch name {
		case "blob_to_kzg_commitment":
			return p.Show(c.BlobToKZGCommitment(blob(a[0]), 0))
		case "compute_kzg_proof":
			return p.Show(c.ComputeKZGProof(blob(a[0]), *scalar(a[1]), 0))
		case "compute_blob_kzg_proof":
			return p.Show(c.ComputeBlobKZGProof(blob(a[0]), *commitment(a[1]), 0))
		case "compute_cells":
			return p.Show(c.ComputeCells(blob(a[0]), 0))
		case "compute_cells_and_kzg_proofs":
			return p.Show(c.ComputeCellsAndKZGProofs(blob(a[0]), 0))
		case "recover_cells_and_kzg_proofs":
			return p.Show(c.RecoverCellsAndComputeKZGProofs(p.Indices(a[0]), cells(a[1]), 0))
		case "verify_kzg_proof":
			return verdict(c.VerifyKZGProof(*commitment(a[0]), *scalar(a[1]), *scalar(a[2]), *proof(a[3])))
		case "verify_blob_kzg_proof":
			return verdict(c.VerifyBlobKZGProof(blob(a[0]), *commitment(a[1]), *proof(a[2])))
		case "verify_blob_kzg_proof_batch":
			return verdict(c.VerifyBlobKZGProofBatch(p.Pointers[kzg.Blob](a[0]), commitments(a[1]), proofs(a[2])))
		default:
			return verdict(c.VerifyCellKZGProofBatch(commitments(a[0]), p.Indices(a[1]), cells(a[2]), proofs(a[3])))
		}
	})
}
