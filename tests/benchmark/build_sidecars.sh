#!/usr/bin/env bash
# build_sidecars.sh FOLDER: builds the go-ethereum code that times a sidecar, as "sidecar" with
# its published KZG library and as "sidecar_replaced" with ours.
set -euo pipefail
source tools/environment.sh
use_client_toolchains c go

folder=$1 checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GOFLAGS="-trimpath -buildvcs=false -modfile=$scratch/go.mod"

cd tests/drop_ins/go
cp go.mod go.sum "$scratch"
CGO_ENABLED=0 go build -ldflags=-s -o "$folder/sidecar" ./bench
go mod edit -replace="github.com/crate-crypto/go-eth-kzg=$checkout/client/go/go-eth-kzg"
CGO_ENABLED=1 go build -ldflags="-s -extldflags=-static-libstdc++" -o "$folder/sidecar_replaced" ./bench
