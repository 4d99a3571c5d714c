#!/usr/bin/env bash
# assemble_package.sh BUILT OUTPUT: packs the server, the fk20 command and libfk20 from BUILT, with all
# that they need, into OUTPUT/fk20-<version>-linux-x86_64.tar.xz. Run it from the workspace's root.
set -euo pipefail

built=$1 output=$2
name=fk20-$(<VERSION)-linux-x86_64
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/$name

# lib/ is on the search path of whatever links libfk20, so the runtime lies one level down.
python tools/isolate.py "$root/lib/fk20" \
  "$built/server/fk20d" "$root/bin/fk20d" \
  "$built/client/fk20" "$root/bin/fk20" \
  "$built/client/remote/libfk20_grpc.so" "$root/lib/fk20/libfk20_grpc.so"
install -t "$root/lib" "$built/client/c/libfk20.so"
install -m 644 -t "$root/lib" "$built/client/c/libfk20.a"
cp "$root/lib/libfk20.so" "$root/lib/ckzg.so"
install -D -m 644 -t "$root/include" client/c/fk20{,_transport}.h
sed "s/@VERSION@/$(<VERSION)/" client/c/fk20.pc >"$root/lib/fk20.pc"
# Release 0.2.0 had it one level down, from where a path to lib/ must go through that folder. So
# the usual place follows in the run path, for hosts that get the libraries alone.
mkdir "$root/lib/pkgconfig"
# shellcheck disable=SC2016 # pkg-config expands them.
sed '/^#/d; s|^libdir=.*|&/..|; s|-rpath,${libdir}|& -Wl,-rpath,/opt/fk20/lib|' "$root/lib/fk20.pc" \
  >"$root/lib/pkgconfig/fk20.pc"
install -m 644 LICENSE "$root"
install -D -m 644 -t "$root/share/cargo" client/rust/c-kzg.toml
install -D -m 644 -t "$root/share/proto/fk20/v1" proto/fk20/v1/kzg_service.proto
install -D -m 644 -t "$root/share/systemd" deploy/systemd/fk20d.service
install -D -m 644 -t "$root/share/smoke_test" deploy/smoke_test.json
install -m 755 deploy/smoke_test.sh "$root/share/smoke_test"
for script in bash:bash-completion/completions/fk20 zsh:zsh/site-functions/_fk20 \
  fish:fish/vendor_completions.d/fk20.fish; do
  "$built/client/fk20" completion "${script%%:*}" | install -D -m 644 /dev/stdin "$root/share/${script#*:}"
done
python tools/collect_licenses.py "$root/lib/fk20" "$root/share/licenses"

tar -C "$stage" -c --sort=name --owner=0 --group=0 --numeric-owner "$name" |
  xz "-${FK20_XZ_LEVEL:-6}" --threads=0 >"$stage/$name.tar.xz"
(cd "$stage" && sha256sum "$name.tar.xz" >"$name.tar.xz.sha256")
mv "$stage/$name".tar.xz{,.sha256} "$output"
echo "$output/$name.tar.xz"
