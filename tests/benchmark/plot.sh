#!/usr/bin/env bash
# plot.sh RESULTS.json: redraws docs/performance.svg. Matplotlib gets an environment of its own.
set -euo pipefail
results=$(realpath "${1:?usage: plot.sh RESULTS.json}")
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/environment.sh
prefix=$(install_environment tests/benchmark/plot_environment.yml)
"$prefix/bin/python" tests/benchmark/plot.py "$results" docs/performance.svg
