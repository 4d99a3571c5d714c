#!/usr/bin/env bash
# build_peers.sh FOLDER: builds the programs that peers.py times, and the go-ethereum code that times
# a sidecar. Each is built on its language's published KZG library, and on our stand-in for that.
set -euo pipefail
source tools/environment.sh
use_client_toolchains c go rust

folder=$(realpath "$1") checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cd tests/drop_ins/go
export GOFLAGS="-trimpath -buildvcs=false -modfile=$scratch/go.mod"
cp go.mod go.sum "$scratch"
build_go() {
  go build -ldflags="-s -extldflags=-static-libstdc++" -o "$folder/go_$1" ./jobs
  go build -ldflags="-s -extldflags=-static-libstdc++" -o "$folder/sidecar_$1" ./bench
}
CGO_ENABLED=0 build_go published
go mod edit -replace="github.com/crate-crypto/go-eth-kzg=$checkout/client/go/go-eth-kzg"
CGO_ENABLED=1 build_go ours

cp -r ../rust/lighthouse/{Cargo.toml,src} "$scratch" && cd "$scratch"
build_rust() {
  cargo build --quiet --release --bin=jobs --features=rust_eth_kzg/multithreaded --target-dir="$cache/clients/target-peers"
  install --strip "$cache/clients/target-peers/release/jobs" "$1"
}
build_rust "$folder/rust_published"
printf '[patch.crates-io]\nrust_eth_kzg.path = "%s"\n' "$checkout/client/rust/rust_eth_kzg-0.9" >>Cargo.toml
rm Cargo.lock
build_rust "$folder/rust_ours"
