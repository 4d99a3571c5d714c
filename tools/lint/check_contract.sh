#!/usr/bin/env bash
# Fails if the protos in the current folder's buf.yaml break the contract of the last release, which
# was recorded with
#
#   buf build --path proto/fk20 --exclude-source-info -o -#format=json | jq . >tools/lint/released_contract.json
set -euo pipefail
exec buf breaking --against "$(dirname "${BASH_SOURCE[0]}")/released_contract.json"
