# shellcheck shell=bash
# Installs conda environments on first use. Sourced by ./dev and its parts.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/fk20

# Prints the prefix of the environment that a file describes, after creating it if need be. The
# prefix is named for the file's content, so checkouts share it and an edit gets a fresh one.
install_environment() {
  local file=$1 prefix installer
  prefix=$cache/env-$(sha256sum <"$file" | cut -c1-12)
  mkdir -p "$cache"
  (
    flock 9
    [[ ! -e $prefix/.complete ]] || exit 0
    installer=$(type -P micromamba mamba conda | head -n 1) || true
    if [[ -z $installer ]]; then
      echo "dev: needs micromamba (or mamba or conda) on the PATH to install the toolchain." >&2
      echo "dev: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
      exit 1
    fi
    echo "dev: installing $file into $prefix" >&2
    rm -rf "$prefix"
    # nvcc needs no driver, but the solver refuses it beside an old one unless it is told otherwise.
    if ! CONDA_OVERRIDE_CUDA=12.9 "$installer" env create --yes --prefix "$prefix" --file "$file" &>"$prefix.log"; then
      tail -n 20 "$prefix.log" >&2
      echo "dev: could not install $file; the whole log is $prefix.log" >&2
      exit 1
    fi
    touch "$prefix/.complete"
  ) 9>"$prefix.lock" || return 1
  echo "$prefix"
}

# Prints the compute capabilities of this machine's GPUs, as in "86,89", or nothing. It leaves out
# those before Ampere, and those that the toolchain under the given prefix does not know.
gpu_architectures() {
  local known
  known=$("$1/bin/nvcc" --list-gpu-code | sed 's/^sm_//; /^7.$/d')
  { nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true; } |
    tr -d '. ' | { grep -Fx "$known" || true; } | sort -nu | paste -sd,
}

# Prints the shell commands that activate the toolchain.
activation() {
  local prefix
  prefix=$(install_environment environment.yml) || return 1
  printf 'export CONDA_PREFIX=%q\n' "$prefix"
  printf 'export CC=%q\n' "$prefix/bin/x86_64-conda-linux-gnu-gcc"
  printf 'export JAVA_HOME=%q\n' "$prefix/lib/jvm"
  printf 'export FK20_CUDA_ARCHS=%q\n' "${FK20_CUDA_ARCHS:-$(gpu_architectures "$prefix")}"
  # shellcheck disable=SC2016 # The caller's shell expands it.
  printf 'export PATH=%q:"$PATH"\n' "$prefix/bin"
}

# Puts the named toolchains of tools/clients/ on the PATH, behind the main one, which must be active.
use_client_toolchains() {
  local name prefix
  for name in "$@"; do
    prefix=$(install_environment "tools/clients/$name.yml") || return 1
    PATH=$CONDA_PREFIX/bin:$prefix/bin:$PATH
    [[ $name != dotnet ]] || export PATH=$prefix/lib/dotnet:$PATH DOTNET_ROOT=$prefix/lib/dotnet
  done
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
  export GOTOOLCHAIN=local CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=$CC CXX=${CC%gcc}g++ AR=${CC%gcc}ar
}

# For the Go that is only tested or linted, which shares one cache as long as it shares these flags.
# go-ethereum is compiled three ways, so only the runtime and the cryptography are optimised.
build_go_quickly() {
  # Modules share their compiled dependencies only if paths are trimmed.
  export GOGC=300 CGO_CFLAGS=-O0 GOFLAGS="-trimpath -buildvcs=false -ldflags=-s '-gcflags=all=-N -l -dwarf=false'"
  GOFLAGS+=" -gcflags=std=-dwarf=false -gcflags=github.com/consensys/...=-dwarf=false"
}

# Runs pytest outside Bazel, and counts the cases. The helpers look for their files under one folder,
# as in Bazel's tests.
run_pytest() {
  local root status=0 checkout=$PWD
  root=$(mktemp -d)
  ln -s "$checkout/kernels" "$checkout"/bazel-bin/{tests,server} "$root"
  (cd "$root" && PYTHONPATH=$checkout:$checkout/bazel-bin/proto python -m pytest -p no:cacheprovider \
    --import-mode=importlib -o markers=quick --basetemp="$root/tmp" --junitxml=report.xml "$@") || status=$?
  [[ -n ${FK20_VECTORS:-} ]] || echo "FK20_VECTORS is not set, so the official vectors were skipped."
  python tools/count_tests.py "$root/report.xml"
  rm -rf "$root"
  return "$status"
}
