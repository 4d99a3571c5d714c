#!/usr/bin/env bash
# ./dev lint [--fix] [--no-tidy] [PATH...]: runs every formatter and linter on the files under the
# paths, or on all. --fix rewrites what can be rewritten; --no-tidy leaves out the slow linters of
# C++, Go and Rust.
set -euo pipefail
source tools/environment.sh
source tools/lint/languages.sh
linters=$(install_environment tools/lint/environment.yml)/bin

fix=false tidy=true paths=()
for argument in "$@"; do
  case $argument in
    --fix) fix=true ;;
    --no-tidy) tidy=false ;;
    *)
      [[ -e $argument ]] || { echo "lint: no such path or option: $argument" >&2 && exit 2; }
      paths+=("$argument")
      ;;
  esac
done

files=()
while IFS= read -r -d '' file; do
  [[ ! -f $file ]] || files+=("$file")
done < <(git ls-files -z --cached --others --exclude-standard -- "${paths[@]}")

# check NAME PATTERN [--but PATTERN] COMMAND...: runs the command on the files that match, if there are any.
failed=()
check() {
  local name=$1 pattern=$2 exception='^$' file matches=()
  shift 2
  [[ $1 != --but ]] || { exception=$2 && shift 2; }
  for file in "${files[@]}"; do
    [[ ! $file =~ $pattern || $file =~ $exception ]] || matches+=("$file")
  done
  ((${#matches[@]})) || return 0
  echo "lint: $name"
  "$@" "${matches[@]}" || failed+=("$name")
}

# buf works on the module as a whole.
buf_format() { buf format "${buf_flags[@]}"; }
buf_lint() { buf lint && tools/lint/check_contract.sh; }

if $fix; then
  format_flags=(-i) buildifier_flags=(--mode=fix --lint=fix) buf_flags=(--write)
  ruff_format_flags=() ruff_check_flags=(--fix)
else
  format_flags=(--dry-run --Werror) buildifier_flags=(--mode=check --lint=warn)
  buf_flags=(--diff --exit-code) ruff_format_flags=(--diff) ruff_check_flags=()
fi

check clang-format '\.(h|c|cc|cu|cuh)$' "$linters/clang-format" "${format_flags[@]}"
check "one definition" '\.(h|cc|cu|cuh)$' python tools/lint/one_definition.py
check "the core's includes" '^(kernels|client/c)/' python tools/lint/core_includes.py
check "the core's digest" '^(kernels|client/c)/' tools/lint/core_digest.sh "$fix"
check buildifier '(BUILD|BUILD\.bazel|WORKSPACE|\.bzl)$' \
  buildifier --config=tools/lint/buildifier.json "${buildifier_flags[@]}"
check "buf format" '\.proto$' buf_format
check "buf lint" '\.proto$' buf_lint
check shellcheck '(\.sh|^dev|^\.ci/run)$' "$linters/shellcheck" --external-sources
check "ruff format" '\.py$' "$linters/ruff" format --quiet "${ruff_format_flags[@]}"
check "ruff check" '\.py$' "$linters/ruff" check --quiet "${ruff_check_flags[@]}"
check mypy '\.py$' --but '(_test|/conftest|/test_[^/]*)\.py$' "$linters/mypy"
check gofmt '\.go$' go_format
check rustfmt '\.rs$' rust_format
check biome '\.(js|ts)$' javascript_lint
check tsc '^client/node/.*\.(js|ts)$' javascript_types
check google-java-format '\.java$' java_format
check javac '^client/.*\.java$' java_lint
check "dotnet format" '\.cs$' csharp_format
check "nim check" '\.nim$' nim_lint
check "clang-tidy for C" '\.c$' c_lint
if $tidy; then
  check "go vet and staticcheck" '\.go$' go_lint
  check clippy '\.rs$' rust_lint
  # Bazel does not build the Go module's one line of C++.
  check clang-tidy '\.cc$' --but '^client/go/' python tools/lint/tidy.py "$linters/clang-tidy"
fi

if ((${#failed[@]})); then
  printf 'lint: %s failed\n' "${failed[@]}" >&2
  exit 1
fi
echo "lint: clean"
