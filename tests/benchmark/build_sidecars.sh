#!/usr/bin/env bash
# build_sidecars.sh FOLDER: builds the go-ethereum code that times a sidecar, in a folder that holds
# libfk20.so: "sidecar" as it is published, and "sidecar_replaced" over the library.
set -euo pipefail
source tools/environment.sh
use_client_toolchains c go

folder=$1 checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
printf 'Name: fk20\nDescription:\nVersion: 0\nLibs: -lfk20\n' >"$scratch/fk20.pc"
export PKG_CONFIG_PATH=$scratch GOFLAGS="-trimpath -buildvcs=false -modfile=$scratch/go.mod"

cd tests/drop_ins/go
cp go.mod go.sum "$scratch"
CGO_ENABLED=0 go build -ldflags=-s -o "$folder/sidecar" ./bench
go mod edit -replace="github.com/crate-crypto/go-eth-kzg=$checkout/client/go/go-eth-kzg"
# Go's cache does not notice what pkg-config says, so the paths go by flags that it does.
CGO_ENABLED=1 CGO_CPPFLAGS=-I$checkout/client/c go build \
  -ldflags="-s -r \$ORIGIN -extldflags=-L$folder" -o "$folder/sidecar_replaced" ./bench
