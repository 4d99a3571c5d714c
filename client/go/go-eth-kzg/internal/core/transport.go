package core

/*
#include "client/c/fk20_transport.h"

// Go can be called only through a name that is exported to the whole program, so each stand-in has
// one of its own, and that one function takes all three kinds of message.
typedef struct {
	uintptr_t link;
	const Fk20Service* service;  // To open.
	const Fk20Request* request;  // To call. With neither, it closes.
	const Fk20Reply* reply;
	int64_t timeout_ns;
	Fk20Cause* cause;
} Message;
typedef int (*Entry)(void*);

static Fk20Transport transport;

static int open_link(void* entry, const Fk20Service* service, void** link, Fk20Cause* cause) {
	Message message = {.service = service, .cause = cause};
	const int code = ((Entry)entry)(&message);
	*link = (void*)message.link;
	return code;
}

static int call_link(void* link, const Fk20Request* request, const Fk20Reply* reply, int64_t timeout_ns, Fk20Cause* cause) {
	return ((Entry)transport.self)(&(Message){(uintptr_t)link, NULL, request, reply, timeout_ns, cause});
}

static void close_link(void* link) { ((Entry)transport.self)(&(Message){(uintptr_t)link}); }

static void install(void* entry) {
	transport = (Fk20Transport){FK20_TRANSPORT_VERSION, entry, open_link, call_link, close_link};
	fk20_set_transport(&transport);
}
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"runtime/cgo"
	"time"
	"unsafe"
)

// Link is a way to the service, as the package beside this one makes them. This one cannot import
// it, since its path differs from module to module.
type Link interface {
	Invoke(ctx context.Context, path string, message []byte, mostBytes int) ([]byte, error)
	Close()
}

var open func(server, token, setupDigest string, tls bool, ca, certificate, key, serverName string) (Link, error)

// UseTransport makes libfk20 reach the service through the links of dial. entry is an exported
// function that calls Dispatch.
func UseTransport[L Link](entry unsafe.Pointer, dial func(string, string, string, bool, string, string, string, string) (L, error)) {
	open = func(server, token, digest string, tls bool, ca, certificate, key, name string) (Link, error) {
		return dial(server, token, digest, tls, ca, certificate, key, name)
	}
	C.install(entry)
}

// Dispatch acts on a message of libfk20's, and returns a status code of gRPC's.
func Dispatch(pointer unsafe.Pointer) int {
	message := (*C.Message)(pointer)
	err := dispatch(message)
	if err == nil {
		return 0
	}
	text := unsafe.Slice((*byte)(unsafe.Pointer(&message.cause.text)), len(message.cause.text))
	text[copy(text[:len(text)-1], err.Error())] = 0
	var status interface{ GRPCCode() int }
	if errors.As(err, &status) {
		return status.GRPCCode()
	}
	return internalCode
}

func dispatch(message *C.Message) (err error) {
	if s := message.service; s != nil {
		text := func(value *C.char) string { return C.GoString(value) }
		link, err := open(text(s.server), text(s.token), text(s.setup_digest), bool(s.tls),
			text(s.tls_ca), text(s.tls_cert), text(s.tls_key), text(s.tls_server_name))
		if err == nil {
			message.link = C.uintptr_t(cgo.NewHandle(&caller{link: link, priority: uint64(s.priority)}))
		}
		return err
	}
	handle := cgo.Handle(message.link)
	c := handle.Value().(*caller)
	if message.request == nil {
		handle.Delete()
		c.link.Close()
		return nil
	}
	defer func() { // A panic may not pass through libfk20.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the transport failed: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(message.timeout_ns))
	defer cancel()
	return c.carry(ctx, jobOf(message.request, message.reply))
}

func listOf[T any](first *T, count C.uint64_t) list {
	if first == nil {
		return list{}
	}
	size := int(unsafe.Sizeof(*first))
	return list{unsafe.Slice((*byte)(unsafe.Pointer(first)), int(count)*size), size}
}

func jobOf(request *C.Fk20Request, reply *C.Fk20Reply) job {
	type allCells [C.CELLS_PER_EXT_BLOB]C.Cell
	type allProofs [C.CELLS_PER_EXT_BLOB]C.KZGProof
	n := request.count
	j := job{
		operation: int(request.operation), count: int(n),
		blobs: listOf(request.blobs, n), cells: listOf(request.cells, n), points: listOf(request.points, n),
		commitments: listOf(request.commitments, n), proofs: listOf(request.proofs, n),
		out: outputs{
			commitments: listOf(reply.commitments, n), proofs: listOf(reply.proofs, n), values: listOf(reply.values, n),
			cells:      listOf((*allCells)(unsafe.Pointer(reply.cells)), n),
			cellProofs: listOf((*allProofs)(unsafe.Pointer(reply.cell_proofs)), n),
			valid:      (*bool)(unsafe.Pointer(reply.valid)),
		},
	}
	indices := n
	if j.operation == recoverBlobs {
		indices = request.cells_per_blob
		j.cells = list{listOf(request.cells, n*indices).packed, int(indices) * C.BYTES_PER_CELL}
	}
	if request.cell_indices != nil {
		j.indices = unsafe.Slice((*uint64)(unsafe.Pointer(request.cell_indices)), indices)
	}
	return j
}

const (
	getInfo      = C.FK20_GET_INFO
	proveBlobs   = C.FK20_PROVE
	recoverBlobs = C.FK20_RECOVER
	openBlobs    = C.FK20_OPEN
	verifyBlobs  = C.FK20_VERIFY_BLOBS
	verifyCells  = C.FK20_VERIFY_CELLS
)
