package goethkzg

// #cgo CPPFLAGS: -DFK20_PREFIXED_SYMBOLS -I${SRCDIR}/../../c
// #include <fk20.h>
import "C"

import (
	"encoding/hex"
	"fmt"
	"runtime"
	"strings"

	"github.com/crate-crypto/go-eth-kzg/internal/core"
)

type (
	// G1CompressedHexStr is a G1Point in hex, after "0x".
	G1CompressedHexStr = string
	// G2CompressedHexStr is a G2Point in hex, after "0x".
	G2CompressedHexStr = string
)

// JSONTrustedSetup is the specification's file of a setup.
type JSONTrustedSetup struct {
	SetupG2         []G2CompressedHexStr               `json:"g2_monomial"`
	SetupG1Lagrange [ScalarsPerBlob]G1CompressedHexStr `json:"g1_lagrange"`
	SetupG1Monomial [ScalarsPerBlob]G1CompressedHexStr `json:"g1_monomial"`
}

// Context holds a setup. Any goroutine may use it.
type Context struct {
	settings *C.KZGSettings
}

// NewContext4096Secure loads the setup of the Ethereum KZG ceremony.
func NewContext4096Secure() (*Context, error) {
	return newContext(func(out *C.KZGSettings) C.C_KZG_RET { return C.fk20_load_mainnet_setup(out) })
}

// NewContext4096 loads a setup, and checks it.
func NewContext4096(setup *JSONTrustedSetup) (*Context, error) {
	var sections [3][]byte
	for i, points := range [][]string{setup.SetupG1Monomial[:], setup.SetupG1Lagrange[:], setup.SetupG2} {
		for _, point := range points {
			var err error
			if sections[i], err = hex.AppendDecode(sections[i], []byte(strings.TrimPrefix(point, "0x"))); err != nil {
				return nil, err
			}
		}
	}
	return newContext(func(out *C.KZGSettings) C.C_KZG_RET {
		return C.load_trusted_setup(out,
			first[C.uint8_t](sections[0]), C.uint64_t(len(sections[0])),
			first[C.uint8_t](sections[1]), C.uint64_t(len(sections[1])),
			first[C.uint8_t](sections[2]), C.uint64_t(len(sections[2])), 0)
	})
}

// CheckTrustedSetupIsWellFormed says whether NewContext4096 would take the setup.
func CheckTrustedSetupIsWellFormed(setup *JSONTrustedSetup) error {
	_, err := NewContext4096(setup)
	return err
}

func newContext(load func(*C.KZGSettings) C.C_KZG_RET) (*Context, error) {
	settings := new(C.KZGSettings)
	if outcome := core.Run(func() code { return load(settings) }); outcome.Code != C.C_KZG_OK {
		return nil, fmt.Errorf("cannot load the trusted setup: %s", outcome.Text)
	}
	runtime.SetFinalizer(settings, func(s *C.KZGSettings) { C.free_trusted_setup(s) })
	return &Context{settings}, nil
}
