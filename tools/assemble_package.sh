#!/usr/bin/env bash
# assemble_package.sh BUILT OUTPUT: packs BUILT/server/fk20d and BUILT/client/fk20, with all that
# they need, into OUTPUT/fk20-<version>-linux-x86_64.tar.xz. Run it from the workspace's root.
set -euo pipefail
source tools/relocate.sh

built=$1 output=$2
name=fk20-$(<VERSION)-linux-x86_64
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/$name

relocate "$root" "$built/server/fk20d" bin/fk20d
relocate "$root" "$built/client/fk20" bin/fk20
install -m 644 LICENSE "$root"
install -D -m 644 -t "$root/share/proto/fk20/v1" proto/fk20/v1/kzg_service.proto
install -D -m 644 -t "$root/share/systemd" deploy/systemd/fk20d.service
install -D -m 644 -t "$root/share/smoke_test" deploy/smoke_test.json
install -m 755 deploy/smoke_test.sh "$root/share/smoke_test"
python tools/collect_licenses.py "$root/lib" "$root/share/licenses"

tar -C "$stage" -c --sort=name --owner=0 --group=0 --numeric-owner "$name" |
  xz "-${FK20_XZ_LEVEL:-6}" --threads=0 >"$stage/$name.tar.xz"
(cd "$stage" && sha256sum "$name.tar.xz" >"$name.tar.xz.sha256")
mv "$stage/$name".tar.xz{,.sha256} "$output"
echo "$output/$name.tar.xz"
