//go:build both

// As Prysm does, it uses go-eth-kzg and c-kzg-4844. It prints whether they agree, and how many calls
// each says that the service has answered.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"

	gokzg "github.com/crate-crypto/go-eth-kzg"
	ckzg "github.com/ethereum/c-kzg-4844/v2/bindings/go"
)

func main() {
	context, err := gokzg.NewContext4096Secure()
	if err := errors.Join(err, ckzg.LoadTrustedSetupFile(os.Args[1], 0)); err != nil {
		log.Fatal(err)
	}
	first, firstErr := context.BlobToKZGCommitment(&gokzg.Blob{31: 7}, 0)
	second, secondErr := ckzg.BlobToKZGCommitment(&ckzg.Blob{31: 7})
	if err := errors.Join(firstErr, secondErr); err != nil {
		log.Fatal(err)
	}
	fmt.Println([48]byte(first) == [48]byte(second), gokzg.Counts().Service, ckzg.Counts().Service)
}
