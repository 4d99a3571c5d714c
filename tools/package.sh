#!/usr/bin/env bash
# ./dev package [--archive_only] [BAZEL_ARGUMENT...]: writes the release's archive, jar, wheels and npm
# tarball to dist/.
set -euo pipefail

wrappers=(//client/java:all)
[[ ${1:-} != --archive_only ]] || { wrappers=() && shift; }

bazel build --config=release "$@" //server:fk20d //client:fk20 //client/c:linked //client/remote:libfk20_grpc.so "${wrappers[@]}"
mkdir -p dist
tools/assemble_package.sh bazel-bin dist
((${#wrappers[@]} == 0)) || tools/assemble_wrappers.sh bazel-bin dist --every_platform
