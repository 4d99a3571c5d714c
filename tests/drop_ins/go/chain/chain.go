// Package chain has go-ethereum judge blob transactions, on a simulated chain. That has no listener,
// and looks for no peers.
package chain

import (
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient/simulated"
	"github.com/holiman/uint256"
)

// Key is the private key of the chain's one account.
const Key = "0101010101010101010101010101010101010101010101010101010101010101"

var key, _ = crypto.HexToECDSA(Key)

// Sign makes the account's first transaction.
func Sign(sidecar *types.BlobTxSidecar) *types.Transaction {
	fee := uint256.NewInt(1e11)
	return types.MustSignNewTx(key, types.LatestSignerForChainID(big.NewInt(1337)), &types.BlobTx{
		ChainID: uint256.NewInt(1337), Gas: 100_000, GasTipCap: fee, GasFeeCap: fee, BlobFeeCap: fee,
		BlobHashes: sidecar.BlobHashes(), Sidecar: sidecar,
	})
}

// AssertMined checks that a new chain refuses the transaction with two proofs swapped, and then
// that it accepts and mines it as it is.
func AssertMined(t *testing.T, tx *types.Transaction) {
	t.Helper()
	rich := types.Account{Balance: new(big.Int).Lsh(big.NewInt(1), 100)}
	backend := simulated.NewBackend(types.GenesisAlloc{crypto.PubkeyToAddress(key.PublicKey): rich})
	defer backend.Close()
	client := backend.Client()

	spoilt := tx.BlobTxSidecar().Copy()
	if spoilt.Version != types.BlobSidecarVersion1 {
		t.Fatalf("the sidecar has version %d", spoilt.Version)
	}
	spoilt.Proofs[0], spoilt.Proofs[1] = spoilt.Proofs[1], spoilt.Proofs[0]
	if client.SendTransaction(t.Context(), tx.WithBlobTxSidecar(spoilt)) == nil {
		t.Fatal("false proofs were accepted")
	}
	if err := client.SendTransaction(t.Context(), tx); err != nil {
		t.Fatal(err)
	}
	backend.Commit()
	receipt, err := client.TransactionReceipt(t.Context(), tx.Hash())
	if err != nil || receipt.Status != types.ReceiptStatusSuccessful || receipt.BlobGasUsed != tx.BlobGas() {
		t.Fatalf("receipt %+v, error %v", receipt, err)
	}
}
