#!/usr/bin/env bash
# assemble_wrappers.sh BUILT OUTPUT: makes the jar, the wheel and the npm tarball, which each carry
# libfk20, from BUILT. Run it from the workspace's root.
set -euo pipefail
source tools/environment.sh

built=$1 output=$(realpath "$2") version=$(<VERSION)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
jar=$stage/jar wheel=$stage/wheel npm=$stage/package
lib=$jar/fk20/lib

python tools/isolate.py "$lib/fk20" \
  "$built/client/remote/libfk20_grpc.so" "$lib/fk20/libfk20_grpc.so" \
  "$built/client/java/libfk20jni.so" "$lib/libfk20jni.so" \
  "$built/client/java/libckzg4844jni.so" "$jar/ethereum/ckzg4844/lib/amd64/libckzg4844jni.so"
install -t "$lib" "$built/client/c/libfk20.so"
# shellcheck disable=SC2016 # The loader expands it.
patchelf --force-rpath --set-rpath '$ORIGIN' "$lib/libfk20jni.so"
python tools/collect_licenses.py "$lib/fk20" "$jar/META-INF/licenses"
cp LICENSE "$jar/META-INF"

cp -rL client/python "$wheel"
cp -r "$lib/libfk20.so" "$lib/fk20" "$wheel/fk20_ckzg"
cp -r "$jar"/META-INF/* "$wheel"
python -m pip wheel --quiet --no-index --no-deps --no-build-isolation --wheel-dir "$output" "$wheel"
echo "$output"/fk20_ckzg-"$version"-*.whl

node=$(install_environment tools/clients/node.yml)
mkdir "$npm"
cp -r client/node/*.{js,d.ts} "$lib/libfk20.so" "$lib/fk20" "$jar"/META-INF/* "$npm"
"$CC" -O2 -s -shared -fPIC -pthread -Wl,-z,nodelete -Iclient/c -isystem "$node/include/node" client/node/addon.c \
  -o "$npm/linux-x64.node" -L"$npm" -lfk20
# shellcheck disable=SC2016 # The loader expands it.
patchelf --force-rpath --set-rpath '$ORIGIN' "$npm/linux-x64.node"
"$node/bin/node" -p 'const { scripts, files, ...built } = require("./client/node/package.json"); JSON.stringify(built, null, 2)' \
  >"$npm/package.json"
tar --create --gzip --file "$output/fk20-$version.tgz" -C "$stage" package
echo "$output/fk20-$version.tgz"

find "$lib" -type f -printf '%P\n' | sort >"$stage/INDEX"
mv "$stage/INDEX" "$lib"
javac --release 11 -d "$jar" client/java/fk20/*.java
jar --create --file "$output/fk20-jni-$version.jar" -C "$jar" .
echo "$output/fk20-jni-$version.jar"
