#!/usr/bin/env bash
# ./dev package [BAZEL_ARGUMENT...]: writes the release's archive and its checksum to dist/.
set -euo pipefail

bazel build --config=release "$@" //server:fk20d //client:fk20
mkdir -p dist
tools/assemble_package.sh bazel-bin dist
