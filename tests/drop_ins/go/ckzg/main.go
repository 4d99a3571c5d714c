//go:build cgo

// The runner of conformance.py for the Go binding of c-kzg-4844. Its argument is the setup.
package main

import (
	"log"
	"os"

	kzg "github.com/ethereum/c-kzg-4844/v2/bindings/go"

	p "dropins/protocol"
)

func main() {
	if err := kzg.LoadTrustedSetupFile(os.Args[1], 0); err != nil {
		log.Fatal(err)
	}
	defer kzg.FreeTrustedSetup()
	blob, scalar, point := p.One[kzg.Blob], p.One[kzg.Bytes32], p.One[kzg.Bytes48]
	cells, points := p.Many[kzg.Cell], p.Many[kzg.Bytes48]
	p.Serve(func(name string, a []string) string {
		switch name {
		case "blob_to_kzg_commitment":
			return p.Show(kzg.BlobToKZGCommitment(blob(a[0])))
		case "compute_kzg_proof":
			return p.Show(kzg.ComputeKZGProof(blob(a[0]), *scalar(a[1])))
		case "compute_blob_kzg_proof":
			return p.Show(kzg.ComputeBlobKZGProof(blob(a[0]), *point(a[1])))
		case "compute_cells":
			return p.Show(kzg.ComputeCells(blob(a[0])))
		case "compute_cells_and_kzg_proofs":
			return p.Show(kzg.ComputeCellsAndKZGProofs(blob(a[0])))
		case "recover_cells_and_kzg_proofs":
			return p.Show(kzg.RecoverCellsAndKZGProofs(p.Indices(a[0]), cells(a[1])))
		case "verify_kzg_proof":
			return p.Show(kzg.VerifyKZGProof(*point(a[0]), *scalar(a[1]), *scalar(a[2]), *point(a[3])))
		case "verify_blob_kzg_proof":
			return p.Show(kzg.VerifyBlobKZGProof(blob(a[0]), *point(a[1]), *point(a[2])))
		case "verify_blob_kzg_proof_batch":
			return p.Show(kzg.VerifyBlobKZGProofBatch(p.Many[kzg.Blob](a[0]), points(a[1]), points(a[2])))
		default:
			return p.Show(kzg.VerifyCellKZGProofBatch(points(a[0]), p.Indices(a[1]), cells(a[2]), points(a[3])))
		}
	})
}
