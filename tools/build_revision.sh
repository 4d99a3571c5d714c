#!/usr/bin/env bash
# build_revision.sh REVISION FOLDER: builds the server and the engine's benchmark as they were at a git
# revision, with its own toolchain, and leaves them in the folder with the libraries that they need.
set -euo pipefail
source tools/environment.sh

commit=$(git rev-parse --verify --end-of-options "$1^{commit}")
folder=$(realpath -m "$2") isolate=$PWD/tools/isolate.py
# Its place is fixed, so that Bazel can keep what it has built.
checkout=$cache/checkout-$commit
mkdir -p "$checkout"
git archive "$commit" | tar -C "$checkout" -x
cd "$checkout"

trap './dev bazel shutdown' EXIT
./dev bazel build //server:fk20d //tests/benchmark:engine_benchmark
eval "$(./dev env)"
python "$isolate" "$folder/runtime" bazel-bin/server/fk20d "$folder/server/fk20d" \
  bazel-bin/tests/benchmark/engine_benchmark "$folder/tests/benchmark/engine_benchmark"
