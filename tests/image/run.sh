#!/usr/bin/env bash
# run.sh [BUILD_ARGUMENT...]: builds the real Dockerfile and tests the image, with no container engine
# and no image registry. It needs root, buildah, crun and mmdebstrap, and the toolchain active.
set -euo pipefail

# The storage copies every file of every layer, which takes minutes on a disk.
scratch=$(mktemp -d)
mount -t tmpfs fk20-image "$scratch"
trap 'umount --lazy "$scratch" && rmdir "$scratch"' EXIT
export TMPDIR=$scratch
export BUILDAH_ISOLATION=chroot CONTAINERS_STORAGE_CONF=$scratch/storage.conf
printf '[storage]\ndriver = "vfs"\ngraphroot = "%s/images"\nrunroot = "%s/run"\n' \
  "$scratch" "$scratch" >"$CONTAINERS_STORAGE_CONF"

# The stand-ins are as bare as the real bases: the least Debian, and that with micromamba.
{ read -r build_base && read -r run_base; } < <(awk '$1 == "FROM" { print $2 }' deploy/Dockerfile)
mmdebstrap --quiet --mode=root --variant=minbase --include=ca-certificates bookworm \
  "$scratch/debian.tar" /etc/apt/sources.list.d/debian.sources
base=$(buildah from scratch)
buildah add --quiet "$base" "$scratch/debian.tar" /
buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$base"
buildah commit --quiet "$base" "$run_base" >/dev/null
buildah copy --quiet "$base" "$(type -P micromamba)" /usr/bin/micromamba
buildah commit --quiet --rm "$base" "$build_base" >/dev/null

# The toolchain, the packages that hold its licences, and Bazel's cache are lent to the build, to
# spare it ten minutes.
packages=$(jq -r .extracted_package_dir "$CONDA_PREFIX"/conda-meta/libgrpc-*.json)
packages=${packages%%/pkgs/*}/pkgs
FK20_BUILDER=buildah ./dev image --pull-never --volume "${CONDA_PREFIX%/*}:/root/.cache/fk20" \
  --volume "$packages:$packages:ro" "$@"
TEST_TMPDIR=$scratch python -m pytest -p no:cacheprovider --quiet tests/image/image_test.py
