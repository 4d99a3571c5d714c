//go:build standin

package main

import (
	"errors"
	"log"

	kzg "github.com/crate-crypto/go-eth-kzg"
)

func connect() func() error {
	c, err := kzg.NewContext4096Secure()
	if err != nil {
		log.Fatal(err)
	}
	return func() error {
		_, err := c.BlobToKZGCommitment(new(kzg.Blob), 0)
		if counts := kzg.Counts(); counts.Local+counts.Fallback > 0 {
			return errors.New("the CPU has answered")
		}
		return err
	}
}
