package goethkzg

// int fk20TransportOfGoEthKzg(void*);
import "C"

import (
	"unsafe"

	"github.com/crate-crypto/go-eth-kzg/internal/core"
	"github.com/crate-crypto/go-eth-kzg/internal/service"
)

func init() { core.UseTransport(C.fk20TransportOfGoEthKzg, service.Dial) }

//export fk20TransportOfGoEthKzg
func fk20TransportOfGoEthKzg(message unsafe.Pointer) C.int { return C.int(core.Dispatch(message)) }

// Counts says who has answered this process's calls. The module that this stands in for lacks it.
func Counts() core.Counts { return core.GetCounts() }
