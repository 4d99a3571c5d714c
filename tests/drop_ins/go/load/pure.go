//go:build !standin

package main

import (
	"context"
	"log"

	"fk20d/kzg4844"
)

// A fallback would hide lost calls, so this client has none.
func connect() func() error {
	options, err := kzg4844.OptionsFromEnvironment()
	if err != nil {
		log.Fatal(err)
	}
	options.NoFallback = true
	client, err := kzg4844.New(options)
	if err != nil {
		log.Fatal(err)
	}
	return func() error {
		_, err := client.NewSidecar(context.Background(), make([]kzg4844.Blob, 1))
		return err
	}
}
