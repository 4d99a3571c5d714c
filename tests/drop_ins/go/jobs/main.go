// For tests/benchmark/peers.py: prints each job's median time in seconds, on whichever module stands
// for go-eth-kzg.
package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	kzg "github.com/crate-crypto/go-eth-kzg"
)

const blobs, allCores = 21, 0

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func mustBoth[T, U any](first T, second U, err error) (T, U) {
	return first, must(second, err)
}

func report(name string, job func()) {
	var times []time.Duration
	for began := time.Now(); len(times) < 5 || time.Since(began) < time.Second/2; {
		start := time.Now()
		job()
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	fmt.Printf("%s\t%g\n", name, times[len(times)/2].Seconds())
}

type row struct {
	commitment kzg.KZGCommitment
	cells      [kzg.CellsPerExtBlob]*kzg.Cell
	proofs     [kzg.CellsPerExtBlob]kzg.KZGProof
}

func verifier(c *kzg.Context, rows []row, firstColumn, endColumn uint64) func() {
	var commitments []kzg.KZGCommitment
	var indices []uint64
	var cells []*kzg.Cell
	var proofs []kzg.KZGProof
	for column := firstColumn; column < endColumn; column++ {
		for _, row := range rows {
			commitments, indices = append(commitments, row.commitment), append(indices, column)
			cells, proofs = append(cells, row.cells[column]), append(proofs, row.proofs[column])
		}
	}
	return func() { check(c.VerifyCellKZGProofBatch(commitments, indices, cells, proofs)) }
}

func main() {
	c, blob, rows := must(kzg.NewContext4096Secure()), new(kzg.Blob), make([]row, blobs)
	for i := range rows {
		for at := range blob {
			blob[at] = byte(rand.Int())
			if at%32 == 0 {
				blob[at] %= 0x73
			}
		}
		rows[i].commitment = must(c.BlobToKZGCommitment(blob, allCores))
		rows[i].cells, rows[i].proofs = mustBoth(c.ComputeCellsAndKZGProofs(blob, allCores))
	}
	last, z := rows[blobs-1], kzg.Scalar(blob[:32])
	opening, y := mustBoth(c.ComputeKZGProof(blob, z, allCores))
	proof := must(c.ComputeBlobKZGProof(blob, last.commitment, allCores))
	var odd []uint64
	var half []*kzg.Cell
	for i := uint64(1); i < kzg.CellsPerExtBlob; i += 2 {
		odd, half = append(odd, i), append(half, last.cells[i])
	}

	report("Verifying an opening", func() { check(c.VerifyKZGProof(last.commitment, z, y, opening)) })
	report("Verifying a blob", func() { check(c.VerifyBlobKZGProof(blob, last.commitment, proof)) })
	report("Verifying a column of 21", verifier(c, rows, 77, 78))
	report("Verifying a blob's 128 cells", verifier(c, rows[:1], 0, 128))
	report("Verifying 128 columns of 21", verifier(c, rows, 0, 128))
	report("Cells alone", func() { must(c.ComputeCells(blob, allCores)) })
	report("Recovery of cells alone", func() { must(c.RecoverCells(odd, half, allCores)) })
	report("A commitment", func() { must(c.BlobToKZGCommitment(blob, allCores)) })
	report("A blob proof", func() { must(c.ComputeBlobKZGProof(blob, last.commitment, allCores)) })
	report("Cells and proofs", func() { mustBoth(c.ComputeCellsAndKZGProofs(blob, allCores)) })
	report("Recovery", func() { mustBoth(c.RecoverCellsAndComputeKZGProofs(odd, half, allCores)) })
}
