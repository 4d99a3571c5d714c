#!/usr/bin/env bash
# The GPU bundle's entry point: run [STEP...]. Without a step it runs them all, which takes about eight
# minutes on an H100. Logs and benchmark.json go to $OUT, by default ./results.
# shellcheck disable=SC2329 # The steps are called by name.
set -uo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")" || exit
export FK20_TEST_ENGINE=cuda PATH=$PWD/bin:$PATH PYTHONPATH=$PWD:$PWD/python
[[ ! -d vectors ]] || export FK20_VECTORS=$PWD/vectors
out=${OUT:-$PWD/results}
mkdir -p "$out"

step_kernels() {
  kernels/field/field_test && kernels/curve/curve_test &&
    tests/engine/engine_test --gtest_filter='*cuda*'
}

step_service() { python3 -m pytest -q tests/service; }

# These tests reach every kernel, with both group laws, on tables that are quick to build.
step_sanitizers() {
  local tool tests=(EverySource Recovers Opens EachFalseBatch FindsTheLast FullBatch)
  for tool in memcheck racecheck; do
    compute-sanitizer --tool "$tool" --error-exitcode 1 tests/engine/engine_test \
      --gtest_filter="$(printf '*%s*/cuda_small:' "${tests[@]}")" || return
  done
}

step_benchmark() { python3 tests/benchmark/report.py >"$out/benchmark.json"; }

step_soak() { tests/service/soak/soak --duration=3m -- --engine=cuda; }

(($#)) || set -- kernels service sanitizers benchmark soak
status=0
for step in "$@"; do
  if [[ $(type -t "step_$step") != function ]]; then
    echo "no such step: $step. The steps are kernels, service, sanitizers, benchmark and soak." >&2
    exit 2
  fi
  SECONDS=0
  if "step_$step" &>"$out/$step.log"; then result=passed; else result=FAILED status=1; fi
  tail -n 12 "$out/$step.log"
  echo "$step: $result in $SECONDS s"
done
exit "$status"
