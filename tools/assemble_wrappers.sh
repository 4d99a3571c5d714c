#!/usr/bin/env bash
# assemble_wrappers.sh BUILT OUTPUT [--every_platform]: makes the jar, the wheels and the npm tarball,
# which each carry libfk20, from BUILT. Run it from the workspace's root.
set -euo pipefail
source tools/environment.sh

built=$1 output=$(realpath "$2") version=$(<VERSION)
node=$(install_environment tools/clients/node.yml)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
jar=$stage/jar npm=$stage/package loaders=$stage/jar/ethereum/ckzg4844/lib

# add_platform FOLDER WHEEL_NAME JAVA_NAME NODE_NAME: FOLDER has libfk20.so, libfk20jni.so, addon.node,
# and the transport in fk20/ if there is one.
add_platform() {
  local wheel=$stage/wheel-$2 lib=$jar/fk20/lib/$3 library=("$1/libfk20.so")
  [[ ! -d $1/fk20 ]] || library+=("$1/fk20")

  cp -rL client/python "$wheel"
  cp -r "${library[@]}" "$wheel/fk20_ckzg"
  cp -r "$jar"/META-INF/* "$wheel"
  python -m pip wheel --quiet --no-index --no-deps --no-build-isolation --wheel-dir "$output" \
    --config-settings=--build-option="--plat-name=manylinux_2_28_$2" "$wheel"
  echo "$output"/fk20_ckzg-"$version"-*_"$2".whl

  mkdir -p "$lib" "$npm/linux-$4"
  cp -r "${library[@]}" "$1/addon.node" "$npm/linux-$4"
  cp -r "${library[@]}" "$1/libfk20jni.so" "$lib"
  find "$lib" -type f -printf '%P\n' | sort >"$stage/INDEX"
  mv "$stage/INDEX" "$lib"
}

own=$stage/x86_64
python tools/isolate.py "$own/fk20" \
  "$built/client/remote/libfk20_grpc.so" "$own/fk20/libfk20_grpc.so" \
  "$built/client/java/libfk20jni.so" "$own/libfk20jni.so" \
  "$built/client/java/libckzg4844jni.so" "$loaders/amd64/libckzg4844jni.so"
install -t "$own" "$built/client/c/libfk20.so"
"$CC" -O2 -s -shared -fPIC -pthread -Wl,-z,nodelete -Iclient/c -isystem "$node/include/node" client/node/addon.c \
  -o "$own/addon.node" -L"$own" -lfk20
# shellcheck disable=SC2016 # The loader expands it.
patchelf --force-rpath --set-rpath '$ORIGIN' "$own/libfk20jni.so" "$own/addon.node"
python tools/collect_licenses.py "$own/fk20" "$jar/META-INF/licenses"
cp LICENSE "$jar/META-INF"
add_platform "$own" x86_64 amd64 x64

if [[ ${3:-} == --every_platform ]]; then
  mkdir "$stage/others"
  tools/cross_compile.sh "$stage/others"
  cp -r "$stage/others/loaders"/* "$loaders"
  add_platform "$stage/others" aarch64 aarch64 arm64
fi

cp -r client/node/*.{js,d.ts} "$jar"/META-INF/* "$npm"
"$node/bin/node" -p 'const { scripts, files, ...built } = require("./client/node/package.json"); JSON.stringify(built, null, 2)' \
  >"$npm/package.json"
tar --create --gzip --file "$output/fk20-$version.tgz" -C "$stage" package
echo "$output/fk20-$version.tgz"

javac --release 11 -d "$jar" client/java/fk20/*.java
jar --create --file "$output/fk20-jni-$version.jar" -C "$jar" .
echo "$output/fk20-jni-$version.jar"
