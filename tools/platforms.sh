#!/usr/bin/env bash
# ./dev platforms [--quick] [PYTEST_ARGUMENT...]: builds the core without Bazel for each platform, and
# gives it the vectors and mutated calls. It needs Debian's g++-12 and qemu-user.
set -euo pipefail
source tools/environment.sh

if [[ ${1:-} == --quick ]]; then
  set -- -m quick "${@:2}"
else
  use_client_toolchains zig go
  build_go_quickly
fi
bazel build //server:fk20d //proto:kzg_service_py //proto:health_py
run_pytest "$@" "$PWD"/tests/platforms
