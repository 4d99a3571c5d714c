#!/usr/bin/env bash
# cross_compile.sh FOLDER: writes the wrappers' native files for the platforms other than x86-64 Linux.
# Run it from the workspace's root.
set -euo pipefail
source tools/environment.sh
use_client_toolchains zig

folder=$(realpath "$1") blst=$(tools/blst.sh) node=$(install_environment tools/clients/node.yml)
shared=(-O2 -s -shared -fPIC -I. -isystem "$JAVA_HOME/include" -isystem "$JAVA_HOME/include/linux")
arm64=(-target aarch64-linux-gnu.2.28 -O2 -g0 -fPIC)
# shellcheck disable=SC2016 # The loader expands it.
beside=(-L"$folder" -lfk20 '-Wl,-z,nodelete,-rpath,$ORIGIN')

# jc-kzg-4844 has a file for each of these. Where ours did not hide it, a node would run on c-kzg and
# never say so. On all but arm64 Linux, the loader only reaches the Java that refuses the platform.
while read -r target file; do
  mkdir -p "$folder/loaders/${file%/*}"
  zig cc -target "$target" "${shared[@]}" -fno-exceptions -x c++ client/java/loader.cc -o "$folder/loaders/$file"
done <<'END'
aarch64-linux-gnu.2.28 aarch64/libckzg4844jni.so
riscv64-linux-gnu.2.28 riscv64/libckzg4844jni.so
aarch64-macos aarch64/libckzg4844jni.dylib
x86_64-macos x86_64/libckzg4844jni.dylib
x86_64-windows-gnu amd64/ckzg4844jni.dll
END
find "$folder/loaders" \( -name '*.lib' -o -name '*.pdb' \) -delete

zig cc "${arm64[@]}" -D__BLST_PORTABLE__ -fno-builtin -c "$blst/src/server.c" -o "$folder/blst.o"
zig cc "${arm64[@]}" -D__BLST_PORTABLE__ -c "$blst/build/assembly.S" -o "$folder/assembly.o"
echo '{ global: fk20_*; *_kzg_*; *_trusted_setup*; JNI_*; Java_*; local: *; };' >"$folder/exports.lds"
cxx=(zig c++ -std=c++20 "${arm64[@]}" "${shared[@]}" "-Wl,--version-script=$folder/exports.lds")
"${cxx[@]}" client/c/{libfk20,ckzg_names}.cc "$folder"/{blst,assembly}.o \
  -Wl,-soname,libfk20.so,-Bsymbolic,-z,nodelete -o "$folder/libfk20.so"
"${cxx[@]}" client/java/natives.cc "${beside[@]}" -o "$folder/libfk20jni.so"
zig cc "${arm64[@]}" "${shared[@]}" -Iclient/c -isystem "$node/include/node" client/node/addon.c "${beside[@]}" \
  -o "$folder/addon.node"
