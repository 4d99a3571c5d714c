package chain

import (
	"os"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"

	"dropins/sidecars"
	"fk20d/kzg4844"
)

func TestGethsOwnSidecar(t *testing.T) {
	sidecar, err := sidecars.WithGeth(sidecars.Blobs(2))
	if err != nil {
		t.Fatal(err)
	}
	AssertMined(t, Sign(sidecar))
}

func TestPureClientsSidecar(t *testing.T) {
	sidecar, err := kzg4844.NewSidecar(t.Context(), sidecars.Blobs(6))
	if counts := kzg4844.Default().Counts(); err != nil || counts != (kzg4844.Counts{Service: 1}) {
		t.Fatalf("%+v, %v", counts, err)
	}
	AssertMined(t, Sign(sidecar))
}

func TestTransactionInFile(t *testing.T) {
	text, err := os.ReadFile(os.Getenv("TRANSACTION"))
	if err != nil {
		t.Fatal(err)
	}
	tx := new(types.Transaction)
	if err := tx.UnmarshalBinary(hexutil.MustDecode(strings.TrimSpace(string(text)))); err != nil {
		t.Fatal(err)
	}
	AssertMined(t, tx)
}
