# shellcheck shell=bash
# Copies programs out of the toolchain so that they run on any Linux with glibc 2.28 or later.

# relocate ROOT PROGRAM DESTINATION: copies PROGRAM to ROOT/DESTINATION, and the toolchain's
# libraries that it needs to ROOT/lib, where it will look for them.
relocate() {
  local root=$1 program=$2 copy=$1/$3 name library
  mkdir -p "$root/lib"
  install -D -m 755 "$program" "$copy"
  while read -r name library; do
    [[ ! -e $root/lib/$name ]] || continue
    install -m 644 "$library" "$root/lib/$name"
    strip_symbols "$root/lib/$name"
    # shellcheck disable=SC2016 # The loader expands it.
    patchelf --force-rpath --set-rpath '$ORIGIN' "$root/lib/$name"
  done < <(toolchain_libraries "$program")
  strip_symbols "$copy"
  patchelf --force-rpath --set-rpath "\$ORIGIN/$(realpath --relative-to="${copy%/*}" "$root/lib")" "$copy"
}

# Prints the name and the path of each library that a program loads from the toolchain.
toolchain_libraries() {
  ldd "$1" | sed -n "s|^\s*\(\S*\) => \($CONDA_PREFIX/.*\) (0x.*|\1 \2|p"
}

strip_symbols() { x86_64-conda-linux-gnu-strip --strip-unneeded "$1"; }
