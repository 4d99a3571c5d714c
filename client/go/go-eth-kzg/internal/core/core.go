// Package core compiles libfk20 into a Go program, and gives it a transport in Go. Each stand-in
// links this folder into its own module, since a user replaces only one. If a program has both, the
// linker keeps one libfk20.
package core

// #cgo CPPFLAGS: -I${SRCDIR}/../../../../..
// #cgo CXXFLAGS: -std=c++20 -O2 -g0
// #cgo linux LDFLAGS: -ldl
// #include "client/c/fk20.h"
import "C"

import (
	"runtime"

	_ "github.com/supranational/blst/bindings/go" // For its C functions.
)

// Outcome is how a function of fk20.h ended.
type Outcome struct {
	Code int // A C_KZG_RET. The rest is set only after a failure.
	// Those of an Fk20Refusal.
	Fault, Argument, Index int
	Text                   string
}

// Run makes one call, and asks why it failed before its goroutine can move to another thread.
func Run[Code ~uint32](call func() Code) Outcome {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	code := int(call())
	if code == C.C_KZG_OK {
		return Outcome{}
	}
	var refusal C.Fk20Refusal
	C.fk20_last_refusal(&refusal)
	return Outcome{code, int(refusal.fault), int(refusal.argument), int(refusal.index), C.GoString(C.fk20_last_error())}
}

// Counts says who has answered this process's calls.
type Counts struct {
	Service  uint64
	Local    uint64 // The CPU answered, as configured.
	Fallback uint64 // The CPU answered because the service could not.
	Outages  uint64 // How often the work has left the service.
}

// GetCounts returns the counts so far.
func GetCounts() Counts {
	var c C.Fk20Counts
	C.fk20_get_counts(&c)
	return Counts{uint64(c.service), uint64(c.local), uint64(c.fallback), uint64(c.outages)}
}
