#!/usr/bin/env bash
# link_library.sh FOLDER CORE NAMES BLST: writes libfk20.a and libfk20.so, from the archives of
# libfk20.cc, ckzg_names.cc and blst. Neither needs anything but the C library and the compiler's
# own, since blst and the C++ library are in them, where nothing else can see them.
set -euo pipefail

folder=$1 core=$2 names=$3 blst=$4
tool() { "$CONDA_PREFIX/bin/x86_64-conda-linux-gnu-$1" "${@:2}"; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
whole=$scratch/whole.o object=$scratch/fk20.o

tool ld -r --force-group-allocation -o "$whole" \
  --whole-archive "$core" --no-whole-archive "$blst" "$(tool gcc -print-file-name=libstdc++.a)"
# The C++ library asks for the functions of threads weakly, and a static link would leave them out.
tool nm -uj "$whole" | sed -nE 's/^_*(pthread|sched)_/.globl &/p' | tool as --noexecstack -o "$scratch/threads.o"
tool ld -r -o "$object" "$whole" "$scratch/threads.o"
# A "unique" symbol can be made local only by way of weak.
mapfile -t unique < <(tool nm "$object" | sed -n 's/^[0-9a-f]* u /--weaken-symbol=/p')
tool objcopy "${unique[@]}" "$object"
tool objcopy --wildcard --keep-global-symbol='fk20_*' --strip-unneeded "$object"

# c-kzg's own names are a member apart, which a program that has c-kzg does not take.
cp --no-preserve=mode "$names" "$folder/libfk20.a"
tool ar rsD "$folder/libfk20.a" "$object"

# Its threads outlive a dlclose.
tool gcc -shared -s -static-libgcc -pthread -o "$folder/libfk20.so" \
  -Wl,-soname,libfk20.so,-Bsymbolic,--no-undefined,--gc-sections,-z,nodelete,-z,noexecstack \
  -Wl,--whole-archive "$folder/libfk20.a" -Wl,--no-whole-archive,--as-needed -ldl -lm
# The toolchain's compiler adds a run path into itself. Only setting another erases its text.
"$CONDA_PREFIX/bin/patchelf" --set-rpath . "$folder/libfk20.so"
"$CONDA_PREFIX/bin/patchelf" --remove-rpath "$folder/libfk20.so"
