#!/usr/bin/env bash
# The GPU bundle's entry point: run [STEP...]. Without a step it runs all that need no earlier build,
# which takes over half an hour. Logs and results go to $OUT, by default ./results.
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

# Those that compute are run again with the smallest tables, and with the largest.
step_service() {
  local mib
  python3 -m pytest -q tests/service || return
  for mib in 18 0; do
    FK20_TEST_TABLE_MIB=$mib python3 -m pytest -q tests/service/{prove,recover_verify,vectors}_test.py ||
      return
  done
}

sanitize() { compute-sanitizer --error-exitcode 1 "$@"; }

# These tests reach every kernel, with every group law. Racecheck is too slow for whole batches of
# points, so it takes the engine's tiles, and the other users of shared memory from their own tests.
step_sanitizers() {
  local tests=(EverySource Recovers Opens EachFalseBatch FindsTheLast FullBatch)
  sanitize --tool memcheck tests/engine/engine_test \
    --gtest_filter="$(printf '*%s*/cuda*:' "${tests[@]}")" &&
    sanitize --tool racecheck --kernel-name kns=RunTiles tests/engine/engine_test \
      --gtest_filter="$(printf '*%s*/cuda_small:' "${tests[@]}")" &&
    sanitize --tool racecheck kernels/curve/curve_test \
      --gtest_filter='*Accumulator*/cuda:*TeamRefuses*/cuda'
}

step_agreement() { python3 tests/benchmark/agreement.py; }

step_benchmark() { python3 tests/benchmark/report.py >"$out/benchmark.json"; }

step_soak() { tests/service/soak/soak --duration=3m -- --engine=cuda; }

step_bystander() { FK20_TEST_TABLE_MIB=0 python3 -m tests.service.bystander 180 --engine=cuda; }

# Runs a command while FK20_SERVER names a server with its default flags.
with_server() {
  coproc server { exec server/fk20d --engine=cuda --listen=127.0.0.1:0; }
  local ready status=0
  read -r ready <&"${server[0]}" && FK20_SERVER=${ready##* } "$@" || status=1
  # shellcheck disable=SC2154 # coproc sets it.
  kill "$server_PID" && wait "$server_PID"
  return "$status"
}

step_library() { with_server python3 -m tests.benchmark.library; }

time_sidecars() {
  printf 'go-ethereum as published: ' && client/c/sidecar_published &&
    printf 'with go-eth-kzg replaced: ' && client/c/sidecar_ours &&
    printf 'with the pure Go client: ' && client/c/sidecar_published pure
}

step_sidecar() { with_server time_sidecars; }

step_cpu() { python3 -m tests.benchmark.cpu; }

step_peers() { python3 tests/benchmark/peers.py client/c; }

step_cli() { python3 -m tests.benchmark.cli; }

beside() { python3 -m tests.benchmark.beside "$1" >"$out/beside_$1.txt" && cat "$out/beside_$1.txt"; }
step_beside_gpu() { beside gpu; }
step_beside_cpu() { beside cpu; }
step_beside_service() { beside service; }

step_differential() { python3 -m tests.library.differential; }

# A hundred times a hundred tests of a hundred. On a host without IFMA they are skipped, and it fails.
step_pairings() {
  seq 100 | xargs -P "$(nproc)" -I{} kernels/device/cpu/cpu_code_test --gtest_random_seed={} \
    --gtest_filter='Fp12Test/0.RandomPairsOfPairings' --gtest_repeat=100 |
    grep -c '^\[ *OK \]' | grep -x 10000
}

(($#)) || set -- kernels service sanitizers agreement benchmark soak bystander library sidecar cpu peers cli differential pairings
status=0
for step in "$@"; do
  if [[ $(type -t "step_$step") != function ]]; then
    echo "no such step: $step. docs/development.md lists them." >&2
    exit 2
  fi
  SECONDS=0
  if "step_$step" &>"$out/$step.log"; then result=passed; else result=FAILED status=1; fi
  tail -n 20 "$out/$step.log"
  echo "$step: $result in $SECONDS s"
done
exit "$status"
