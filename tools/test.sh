#!/usr/bin/env bash
# ./dev test [BAZEL_ARGUMENT...]: runs the tests and counts their cases. Without a target among the
# arguments it runs them all.
set -euo pipefail

targets=(//...)
for argument in "$@"; do
  [[ $argument != //* ]] || targets=()
done

events=$(mktemp)
trap 'rm -f "$events"' EXIT
status=0
bazel test --keep_going --build_event_json_file="$events" "$@" "${targets[@]}" || status=$?

if [[ -z ${FK20_VECTORS:-} ]]; then
  echo "FK20_VECTORS is not set, so the official vectors and the real blob files were skipped."
fi
python tools/count_tests.py "$events"
exit "$status"
