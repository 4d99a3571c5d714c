#!/usr/bin/env bash
# ./dev package [BAZEL_ARGUMENT...]: writes the release's archive, jar, wheel and npm tarball to dist/.
set -euo pipefail

bazel build --config=release "$@" //server:fk20d //client:fk20 //client/c:linked //client/remote:libfk20_grpc.so //client/java:all
mkdir -p dist
tools/assemble_package.sh bazel-bin dist
tools/assemble_wrappers.sh bazel-bin dist
