#!/usr/bin/env bash
# generate.sh [FOLDER]: writes the stubs here, or into FOLDER. It needs Go and the toolchain's protoc.
set -euo pipefail
output=$(realpath "${1:-$(dirname "$0")}")
cd "$(dirname "$0")"
plugins=$(mktemp -d)
trap 'rm -r "$plugins"' EXIT
GOBIN=$plugins go install google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
GOBIN=$plugins go install google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.5.1

# The proto's go_package stays as it was released, and is mapped to this module.
options=module=fk20d/fk20v1,Mfk20/v1/kzg_service.proto=fk20d/fk20v1
PATH=$plugins:$PATH protoc --proto_path=../../../../proto fk20/v1/kzg_service.proto \
  "--go_out=$options:$output" "--go-grpc_out=$options:$output"
