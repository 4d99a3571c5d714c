#!/usr/bin/env bash
# ./dev bundle [BAZEL_ARGUMENT...]: packs the GPU tests, the benchmarks and the c-kzg oracle for a
# host that has a GPU and Python 3.12 with grpcio, but no toolchain and no network. There:
#
#   tar -xf fk20-gpu-bundle.tar.xz && fk20-gpu-bundle/run
#
# FK20_BESIDE names a git revision to pack as well, for tests/benchmark/beside.py.
set -euo pipefail
shopt -s nullglob

name=fk20-gpu-bundle
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/$name
mkdir -p "$root"/{bin,python} dist

[[ -z ${FK20_BESIDE:-} ]] || tools/build_revision.sh "$FK20_BESIDE" "$root/earlier"

# Every program tagged "gpu", the server and the client, each at its path in the workspace.
mapfile -t programs < <(bazel query --noshow_progress \
  'kind("cc_(binary|test)",attr(tags,"\bgpu\b",//...)+attr(name,"^fk20d?$",//server:all+//client/...))')
programs+=(//kernels/device/cpu:cpu_code_test) # For the host's IFMA.
bazel build "$@" "${programs[@]}" //proto:kzg_service_py //proto:health_py //proto:status_py \
  //client/c:linked //client/remote:libfk20_grpc.so
# Each file that needs the toolchain's libraries, and then its place. They share one copy of those.
runtime=$root/client/c/fk20
copies=(bazel-bin/client/remote/libfk20_grpc.so "$runtime/libfk20_grpc.so")
for label in "${programs[@]}"; do
  path=${label#//}
  copies+=("bazel-bin/${path/://}" "$root/${path/://}")
done
install -D -t "$root/client/c" bazel-bin/client/c/libfk20.so
tests/benchmark/build_peers.sh "$root/client/c"

cp --parents tests/{service,benchmark,library}/*.py tests/client/{beacon,cli,documents}.py deploy/smoke_* kernels/{setup,field}/*.txt \
  proto/fk20/v1/kzg_service.proto docs/{api,operations}.md VERSION "$root"
(cd bazel-bin/proto && cp --parents --no-preserve=mode fk20/v1/*.py grpc_standard/*.py "$root/python")
[[ ! -e tests/benchmark/run_on_gpu.sh ]] || install tests/benchmark/run_on_gpu.sh "$root/run"
[[ -z ${FK20_VECTORS:-} ]] || cp -rL --no-preserve=mode "$FK20_VECTORS" "$root/vectors"

# Python's packages go without their native parts, which are isolated with the programs.
site=$CONDA_PREFIX/lib/python3.12/site-packages
tar -C "$site" -ch --exclude=__pycache__ --exclude='*.so' \
  _pytest pytest py.py pluggy iniconfig packaging pygments yaml google/protobuf |
  tar -C "$root/python" -x
for module in "$site"/ckzg*.so "$site"/google/_upb/*.so "$site"/yaml/*.so; do
  copies+=("$module" "$root/python/${module#"$site"/}")
done
python tools/isolate.py "$runtime" "${copies[@]}" "$CONDA_PREFIX/bin/jq" "$root/bin/jq" \
  "$CONDA_PREFIX/bin/openssl" "$root/bin/openssl"
cp "$CONDA_PREFIX/bin/grpcurl" "$root/bin" # Stripping would break it.
printf '[pytest]\npythonpath = . python\naddopts = --import-mode=importlib\n' >"$root/pytest.ini"

# The programs have much in common, which only so wide a window finds.
tar -C "$stage" -c --sort=name "$name" | xz --lzma2=preset=2,dict=128MiB --threads=1 >"$stage/archive"
mv "$stage/archive" "dist/$name.tar.xz"
du -h "dist/$name.tar.xz"
