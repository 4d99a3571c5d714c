// Prints the median time to make a six-blob sidecar: with go-ethereum's kzg4844, whichever module is
// under it, or with the pure Go client if the argument is "pure".
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/core/types"

	"dropins/sidecars"
	"fk20d/kzg4844"
)

func main() {
	blobs, build := sidecars.Blobs(6), sidecars.WithGeth
	if slices.Contains(os.Args, "pure") {
		build = func(blobs []kzg4844.Blob) (*types.BlobTxSidecar, error) {
			return kzg4844.NewSidecar(context.Background(), blobs)
		}
	}
	var times []time.Duration
	for began := time.Now(); len(times) < 4 || time.Since(began) < 2*time.Second; {
		start := time.Now()
		sidecar, err := build(blobs)
		times = append(times, time.Since(start))
		if len(times) == 1 && err == nil {
			err = kzg4844.VerifyCellProofs(blobs, sidecar.Commitments, sidecar.Proofs)
			began = time.Now()
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	slices.Sort(times)
	fmt.Printf("median %v of %d sidecars\n", times[len(times)/2], len(times))
}
