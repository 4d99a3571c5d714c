#!/usr/bin/env bash
# ./dev clients [SUITE...] [-PYTEST_FLAG...]: builds the package, unpacks it outside the checkout, and
# tests each language's wrapper against the published software that it plugs into.
set -euo pipefail
source tools/environment.sh

# The toolchains that each suite needs, from tools/clients/. go-ethereum judges Node's transactions.
declare -A needs=([c]=c [python]="" [java]=java [rust]="c rust" [go]="c go" [node]="c node go"
  [dotnet]=dotnet [nim]="c nim" [geth]="c node go zig" [optimism]="c go" [arm64]=java)
suites=() flags=() platforms=()
for argument in "$@"; do
  case $argument in
    -*) flags+=("$argument") ;;
    csharp) suites+=(dotnet) ;;
    js | javascript) suites+=(node) ;;
    *)
      [[ -v needs[$argument] ]] || { echo "clients: no such suite: $argument; there are ${!needs[*]}" >&2 && exit 2; }
      suites+=("$argument")
      ;;
  esac
done
# The other three are slow.
((${#suites[@]})) || suites=(c python java rust go node dotnet nim)
[[ ${suites[*]} != *arm64* ]] || platforms=(--every_platform)

bazel build //server:fk20d //client:fk20 //client/c:linked //client/remote:libfk20_grpc.so //client/java:all \
  //tests/service:fake_fk20d //proto:kzg_service_py //proto:health_py
dist=${CONDA_PREFIX%/*}/clients/dist
rm -rf "$dist" && mkdir -p "$dist"
FK20_XZ_LEVEL=0 tools/assemble_package.sh bazel-bin "$dist"
tools/assemble_wrappers.sh bazel-bin "$dist" "${platforms[@]}"

tests=()
for suite in "${suites[@]}"; do
  # shellcheck disable=SC2086 # It is a list.
  use_client_toolchains ${needs[$suite]}
  tests+=("$PWD/tests/drop_ins/${suite}_test.py")
done
build_go_quickly
if [[ ${suites[*]} == *node* ]]; then
  FK20_TEST_OLDEST_NODE=$(install_environment tools/clients/oldest_node.yml)/bin/node
  export FK20_TEST_OLDEST_NODE
fi

run_pytest "${flags[@]}" "${tests[@]}"
