// The load of replica_cases.py, from the pure Go client, or with -tags=standin from our go-eth-kzg.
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
)

func main() {
	prove := connect()
	running, _ := signal.NotifyContext(context.Background(), os.Interrupt)
	var calls, failures atomic.Int64
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for ; running.Err() == nil; time.Sleep(10 * time.Millisecond) {
				calls.Add(1)
				if err := prove(); err != nil {
					failures.Add(1)
					log.Print(err)
				}
			}
		})
	}
	callers.Wait()
	fmt.Printf(`{"calls": %d, "failed_calls": %d}`, calls.Load(), failures.Load())
}
