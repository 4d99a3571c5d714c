// Prints how many proofs the pure Go client gives a blob, and what go-ethereum finds wrong with them.
package main

import (
	"context"
	"fmt"
	"log"

	geth "github.com/ethereum/go-ethereum/crypto/kzg4844"

	"fk20d/kzg4844"
)

func main() {
	sidecar, err := kzg4844.NewSidecar(context.Background(), []kzg4844.Blob{{31: 7, 63: 1}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(sidecar.Proofs), geth.VerifyCellProofs(sidecar.Blobs, sidecar.Commitments, sidecar.Proofs))
}
