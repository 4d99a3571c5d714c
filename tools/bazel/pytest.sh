#!/usr/bin/env bash
# The entry point of every pytest_test.
set -euo pipefail
export PATH="$CONDA_PREFIX/bin:$PATH" PYTHONPATH="$PWD:$PWD/proto" PYTHONDONTWRITEBYTECODE=1
exec python -m pytest -p no:cacheprovider --rootdir=. --import-mode=importlib -ra \
  --basetemp="$TEST_TMPDIR/pytest" --junitxml="$XML_OUTPUT_FILE" \
  -k "${TESTBRIDGE_TEST_ONLY:-}" "$@"
