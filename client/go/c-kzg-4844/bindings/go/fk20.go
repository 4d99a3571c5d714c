package ckzg4844

// int fk20TransportOfCKzg(void*);
import "C"

import (
	"unsafe"

	"github.com/ethereum/c-kzg-4844/v2/internal/core"
	"github.com/ethereum/c-kzg-4844/v2/internal/service"
)

func init() { core.UseTransport(C.fk20TransportOfCKzg, service.Dial) }

//export fk20TransportOfCKzg
func fk20TransportOfCKzg(message unsafe.Pointer) C.int { return C.int(core.Dispatch(message)) }

// Counts says who has answered this process's calls. The module that this stands in for lacks it.
func Counts() core.Counts { return core.GetCounts() }
