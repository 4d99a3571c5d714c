#!/usr/bin/env bash
# core_digest.sh FIX: Go's cache does not look at what a C++ file includes. So the file that includes
# the core holds a digest of it, which this checks, or rewrites if FIX is true.
set -euo pipefail

file=client/go/go-eth-kzg/internal/core/core.cc
digest=$("$CC" -std=c++20 -I. -MM client/c/libfk20.cc | grep -oE '(kernels|client)/[^ ]+' | LC_ALL=C sort -u |
  xargs cat | sha256sum | cut -c1-32)
if $1; then sed -i -E "s|^// [0-9a-f]+$|// $digest|" "$file"; fi
grep -qx "// $digest" "$file" || { echo "$file: the digest is stale: run ./dev lint --fix" >&2 && exit 1; }
