#!/usr/bin/env bash
# ./dev sanitize [BAZEL_ARGUMENT...]: runs the scheduler's tests under TSan, which cannot see the
# locks inside the packaged gRPC, and those of the server, its decoders, the file readers, the
# engine and libfk20's sweep of failures under ASan and UBSan.
set -euo pipefail

bazel test --config=tsan "$@" //server/scheduler:scheduler_test
bazel test --config=asan "$@" //tests/service:serving_test //server/operations:decoding_test \
  //client/formats:formats_test //tests/engine:cpu_engine_test //kernels/device/cpu:cpu_code_test \
  //tests/library:sweep_test
