#!/usr/bin/env bash
# ./dev image [BUILD_ARGUMENT...]: builds deploy/Dockerfile as fk20d:<version>, with the first of
# docker, podman and buildah that works, or with FK20_BUILDER. It needs no toolchain on this machine.
set -euo pipefail

for builder in ${FK20_BUILDER:-docker podman buildah}; do
  "$builder" info &>/dev/null || continue
  flags=(--file deploy/Dockerfile --tag "fk20d:$(<VERSION)")
  # The others default to a format that has no health check.
  [[ $builder == docker ]] || flags+=(--format docker)
  exec "$builder" build "${flags[@]}" "$@" .
done
echo "dev: needs docker (with its engine running), podman or buildah to build the image." >&2
exit 1
