// The load of replica_cases.py, from the pure Go client. A fallback would hide lost calls, so it has
// none.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"time"

	"fk20d/kzg4844"
)

func main() {
	options, err := kzg4844.OptionsFromEnvironment()
	if err != nil {
		log.Fatal(err)
	}
	options.NoFallback = true
	client, err := kzg4844.New(options)
	if err != nil {
		log.Fatal(err)
	}
	running, _ := signal.NotifyContext(context.Background(), os.Interrupt)
	var calls, failures atomic.Int64
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for ; running.Err() == nil; time.Sleep(10 * time.Millisecond) {
				calls.Add(1)
				if _, err := client.NewSidecar(context.Background(), make([]kzg4844.Blob, 1)); err != nil {
					failures.Add(1)
					log.Print(err)
				}
			}
		})
	}
	callers.Wait()
	fmt.Printf(`{"calls": %d, "failed_calls": %d}`, calls.Load(), failures.Load())
}
