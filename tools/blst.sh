#!/usr/bin/env bash
# Prints the folder of blst's source, after fetching it if need be. The packaged blst is shared,
# and needs ADX, so ours is built from the crate that its authors publish.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source tools/environment.sh

version=0.3.16
checksum=dcdb4c7013139a150f9fc55d123186dbfaba0d912817466282c73ac49e71fb45
folder=$cache/blst-$version

if [[ ! -d $folder ]]; then
  PATH=$(install_environment tools/clients/rust.yml)/bin:$PATH
  scratch=$(mktemp -d -p "$cache")
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch"
  cargo init --quiet --vcs=none --name=fetch
  cargo add --quiet "blst@=$version"
  cargo vendor --quiet >/dev/null
  grep -q "\"package\":\"$checksum\"" vendor/blst/.cargo-checksum.json ||
    { echo "dev: the blst crate does not have the checksum $checksum" >&2 && exit 1; }
  mv -T vendor/blst/blst "$folder" || [[ -d $folder ]] # Another build may have come first.
fi
echo "$folder"
