# shellcheck shell=bash disable=SC2154 # lint.sh sets $fix and $linters.
# The formatters, linters and type checkers of the wrappers' languages, for lint.sh. Each takes the
# files to check, and runs in a subshell with its own toolchain.

builds=${CONDA_PREFIX%/*}/clients

# Prints the folders that have a given manifest and one of the files below them.
projects() {
  local manifest=$1 folder
  shift
  git ls-files --cached --others --exclude-standard "*/$manifest" | while read -r folder; do
    folder=${folder%/*}
    [[ " $*" != *" $folder/"* ]] || echo "$folder"
  done
}

go_format() (
  use_client_toolchains go
  if $fix; then gofmt -w "$@"; else gofmt -d "$@"; fi
)

go_lint() (
  use_client_toolchains c go && build_go_quickly
  for module in $(projects go.mod "$@"); do
    # staticcheck would spend minutes on the whole of go-ethereum, which only the tests import.
    case $module in
      tests/*) (cd "$module" && CGO_ENABLED=0 go vet ./... && CGO_ENABLED=1 go vet ./ckzg) ;;
      */fk20d) (cd "$module" && CGO_ENABLED=0 go vet ./... && CGO_ENABLED=0 staticcheck ./...) ;;
      *) (cd "$module" && CGO_ENABLED=1 go vet ./... && CGO_ENABLED=1 staticcheck ./...) ;;
    esac || exit
  done
)

rust_format() (
  use_client_toolchains rust
  if $fix; then rustfmt --edition=2021 "$@"; else rustfmt --edition=2021 --check "$@"; fi
)

rust_lint() (
  use_client_toolchains c rust
  for crate in $(projects Cargo.toml "$@"); do
    cargo clippy --quiet --manifest-path="$crate/Cargo.toml" --target-dir="$builds/target-lint" -- -D warnings || exit
  done
)

javascript_lint() (
  use_client_toolchains node
  if $fix; then set -- --write "$@"; fi
  biome check --error-on-warnings --indent-style=space --line-width=100 "$@"
)

javascript_types() (
  use_client_toolchains node
  npm install --prefix="$builds/typescript" --no-audit --no-fund --loglevel=error typescript@7.1.2 @types/node@24 >/dev/null
  "$builds/typescript/node_modules/.bin/tsc" --noEmit --strict --allowJs --checkJs --module nodenext \
    --typeRoots "$builds/typescript/node_modules/@types" --types node client/node/*.{js,ts}
)

c_lint() (
  use_client_toolchains node
  "$linters/clang-tidy" --quiet --checks='clang-analyzer-core.*,clang-analyzer-unix.*' "$@" -- -Wall -Wextra -Iclient/c \
    -isystem "$(dirname "$(type -P node)")/../include/node" --sysroot="$CONDA_PREFIX/x86_64-conda-linux-gnu/sysroot"
)

java_format() (
  use_client_toolchains java
  CONDA_PREFIX=$(install_environment tools/clients/java.yml) # Its launcher looks there.
  if $fix; then google-java-format --replace "$@"; else google-java-format --dry-run --set-exit-if-changed "$@"; fi
)

# The compiler's analyzers run in the test, which makes the package that the project refers to.
csharp_format() (
  use_client_toolchains dotnet
  $fix || set -- "$@" --verify-no-changes
  dotnet format whitespace --folder --include "$@"
)

nim_lint() (
  use_client_toolchains nim
  for file in "$@"; do nim check --styleCheck:usages --styleCheck:error --hint:all:off --hint:Name:on "$file" || exit; done
)

# The tests' Java needs the published jar, so its test compiles it with the same flags.
java_lint() { javac --release 11 -Xlint:all -Werror -d "$builds/classes" "$@"; }
