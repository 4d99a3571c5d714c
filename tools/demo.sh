#!/usr/bin/env bash
# ./dev demo [FK20D_FLAG...]: starts a server, proves six blobs over gRPC, and stops.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

echo "demo: building the server and the client, which takes a few minutes the first time" >&2
build=(bazel build --show_result=0 --ui_event_filters=-info //server:fk20d //client:fk20)
if [[ -t 2 ]]; then
  "${build[@]}" # A terminal redraws Bazel's progress in place.
elif ! "${build[@]}" --noshow_progress &>"$scratch/build.log"; then
  cat "$scratch/build.log" >&2 && exit 1
fi

fk20=bazel-bin/client/fk20
coproc server { exec bazel-bin/server/fk20d --listen=127.0.0.1:0 --log_level=warning "$@"; }
# shellcheck disable=SC2154 # coproc sets it.
pid=$server_PID
trap 'kill "$pid" 2>/dev/null && wait "$pid"; rm -r "$scratch"' EXIT

read -r ready <&"${server[0]}" || { echo "demo: the server did not start" >&2 && exit 1; }
echo "$ready"
export FK20_SERVER=${ready##* }

head -c 750000 /dev/urandom | "$fk20" encode - --output="$scratch/random.blobs"
"$fk20" info
echo
(cd "$scratch" && "$OLDPWD/$fk20" prove random.blobs)
