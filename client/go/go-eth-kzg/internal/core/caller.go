//go:build cgo

package core

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
)

const invalidArgumentCode, internalCode = 3, 13

// A list is values of one size, back to back. It may be absent.
type list struct {
	packed []byte
	size   int
}

func (l list) slice(first, end int) []byte { return l.packed[first*l.size : end*l.size] }

// A job is an Fk20Request and its Fk20Reply, whose memory is libfk20's.
type job struct {
	operation, count                          int
	blobs, cells, points, commitments, proofs list
	indices                                   []uint64
	out                                       outputs
}

type outputs struct {
	commitments, proofs, values, cells, cellProofs list
	valid                                          *bool
}

// The fields of GetInfoResponse that bound a request. 0 is no bound.
type limits struct{ blobs, cells, replyBytes uint64 }

// A caller turns jobs into the messages of kzg_service.proto, whose field numbers these are.
type caller struct {
	link     Link
	priority uint64
	limits   atomic.Pointer[limits]
}

// Room for what a reply holds beside the lists: for each answer, and in all.
const bytesPerAnswer, spareBytes = 256, 16 << 10

type malformed string

func (m malformed) Error() string { return string(m) }
func (malformed) GRPCCode() int   { return invalidArgumentCode }

func (c *caller) carry(ctx context.Context, j job) error {
	known := c.limits.Load()
	if known == nil || j.operation == getInfo {
		info, err := c.invoke(ctx, "GetInfo", nil, 0)
		if err != nil {
			return err
		}
		known = &limits{info.number(6), info.number(7), info.number(9)}
		c.limits.Store(known)
	}
	each := bytesPerAnswer + j.out.cells.size + j.out.cellProofs.size
	most := known.cells
	if j.operation != verifyCells {
		most = min(orUnbounded(known.blobs), max(orUnbounded(known.replyBytes)/uint64(each), 1))
	}
	if j.out.valid != nil {
		*j.out.valid = true
	}
	for first, step := 0, int(orUnbounded(most)); first < j.count; first += step {
		if err := c.carryPart(ctx, j, first, min(first+step, j.count), each); err != nil {
			c.limits.Store(nil) // The server may have restarted with other flags.
			return err
		}
	}
	return nil
}

func orUnbounded(limit uint64) uint64 {
	if limit == 0 || limit > math.MaxInt32 {
		return math.MaxInt32
	}
	return limit
}

func (c *caller) carryPart(ctx context.Context, j job, first, end, bytesEach int) error {
	rpc, request := c.encode(j, first, end)
	count := end - first
	if j.operation == verifyCells {
		count = 1
	}
	reply, err := c.invoke(ctx, rpc, request, count*bytesEach)
	if err != nil {
		return err
	}
	if len(reply[1]) != count {
		return fmt.Errorf("the service gave %d answers for %d items", len(reply[1]), count)
	}
	for i, each := range reply[1] {
		answer, err := parse(each.bytes)
		if err == nil {
			err = j.take(answer, first+i)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *caller) invoke(ctx context.Context, rpc string, request message, replyBytes int) (fields, error) {
	reply, err := c.link.Invoke(ctx, "/fk20.v1.KzgService/"+rpc, request, replyBytes+spareBytes)
	if err != nil {
		return nil, err
	}
	return parse(reply)
}

func (c *caller) encode(j job, first, end int) (rpc string, request message) {
	request = make(message, 0, (end-first)*(j.blobs.size+j.cells.size+bytesPerAnswer)+bytesPerAnswer)
	repeat := func(field int, values list) {
		for i := first; i < end && values.packed != nil; i++ {
			request = request.bytes(field, values.slice(i, i+1))
		}
	}
	options := message{}.number(4, c.priority)
	for i, wanted := range []list{j.out.commitments, j.out.cellProofs, j.out.cells, j.out.proofs} {
		if wanted.packed != nil {
			options = options.number(1, uint64(i+1))
		}
	}
	repeat(1, j.blobs)
	switch j.operation {
	case proveBlobs:
		repeat(4, j.commitments)
		return "Prove", request.bytes(2, options)
	case recoverBlobs:
		indices := message{}.numbers(1, j.indices)
		for i := first; i < end; i++ {
			request = request.bytes(1, indices, message{}.head(2, j.cells.size), j.cells.slice(i, i+1))
		}
		return "Recover", request.bytes(2, options)
	case openBlobs:
		repeat(2, j.points)
		return "Open", request.number(3, c.priority)
	case verifyBlobs:
		repeat(2, j.commitments)
		repeat(3, j.proofs)
		return "VerifyBlobs", request.number(4, c.priority)
	}
	cells := j.cells.slice(first, end)
	rest := message{}.bytes(1, j.commitments.slice(first, end)).numbers(2, j.indices[first:end]).bytes(4, j.proofs.slice(first, end))
	return "VerifyCells", request.bytes(1, rest.head(3, len(cells)), cells).number(3, c.priority)
}

// take reads the answer for one item: a BlobResult, an Opening or a Verdict.
func (j job) take(answer fields, item int) error {
	places := map[int]list{1: j.out.commitments, 3: j.out.cellProofs, 4: j.out.cells, 5: j.out.proofs}
	if j.operation == openBlobs {
		places = map[int]list{3: j.out.values, 4: j.out.proofs}
	}
	for field, place := range places {
		if place.packed == nil {
			continue
		}
		if len(answer.bytes(field)) != place.size {
			return errors.New("the service's reply has the wrong size")
		}
		copy(place.slice(item, item+1), answer.bytes(field))
	}
	if j.out.valid == nil {
		return nil
	}
	const valid, invalid, isMalformed = 1, 2, 3
	switch kind := answer.number(1); kind {
	case valid, invalid:
		*j.out.valid = *j.out.valid && kind == valid
		return nil
	case isMalformed:
		return malformed(answer.bytes(2))
	}
	return errors.New("the service gave no verdict")
}
