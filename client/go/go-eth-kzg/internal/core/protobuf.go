//go:build cgo

package core

import (
	"encoding/binary"
	"errors"
)

// Protobuf's wire format, as far as the service uses it. The library would change the requirements
// of every node that this is built into.
type message []byte

const varintType, fixed64Type, bytesType, fixed32Type = 0, 1, 2, 5

func (m message) number(field int, value uint64) message {
	return binary.AppendUvarint(append(m, byte(field<<3|varintType)), value)
}

func (m message) numbers(field int, values []uint64) message {
	var packed []byte
	for _, value := range values {
		packed = binary.AppendUvarint(packed, value)
	}
	return m.bytes(field, packed)
}

// head starts a field, whose bytes must follow.
func (m message) head(field, size int) message {
	return binary.AppendUvarint(append(m, byte(field<<3|bytesType)), uint64(size))
}

func (m message) bytes(field int, parts ...[]byte) message {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	m = m.head(field, size)
	for _, part := range parts {
		m = append(m, part...)
	}
	return m
}

type value struct {
	number uint64
	bytes  []byte
}

// fields has the values of each, in order.
type fields map[int][]value

func (f fields) last(field int) (v value) {
	if values := f[field]; len(values) > 0 {
		v = values[len(values)-1]
	}
	return v
}

func (f fields) number(field int) uint64 { return f.last(field).number }
func (f fields) bytes(field int) []byte  { return f.last(field).bytes }

func parse(rest []byte) (fields, error) {
	sound := true
	take := func(size uint64) (taken []byte) {
		if sound = sound && size <= uint64(len(rest)); sound {
			taken, rest = rest[:size], rest[size:]
		}
		return taken
	}
	varint := func() uint64 {
		number, size := binary.Uvarint(rest)
		sound = sound && size > 0
		take(uint64(size))
		return number
	}
	parsed := fields{}
	for sound && len(rest) > 0 {
		var v value
		tag := varint()
		switch tag & 7 {
		case varintType:
			v.number = varint()
		case bytesType:
			v.bytes = take(varint())
		case fixed64Type:
			take(8)
		case fixed32Type:
			take(4)
		default:
			sound = false
		}
		parsed[int(tag>>3)] = append(parsed[int(tag>>3)], v)
	}
	if !sound {
		return nil, errors.New("the service's reply is not a valid message")
	}
	return parsed, nil
}
