// Prints a hash of the commitments and the cell proofs that go-ethereum gives two blobs.
package main

import (
	"crypto/sha256"
	"fmt"
	"log"

	"github.com/ethereum/go-ethereum/crypto/kzg4844"

	"dropins/sidecars"
)

func main() {
	sidecar, err := sidecars.WithGeth(sidecars.Blobs(2))
	if err == nil {
		err = kzg4844.VerifyCellProofs(sidecar.Blobs, sidecar.Commitments, sidecar.Proofs)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%x\n", sha256.Sum256(fmt.Append(nil, sidecar.Commitments, sidecar.Proofs)))
}
