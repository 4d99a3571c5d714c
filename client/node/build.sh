#!/bin/sh
# Compiles the addon, against the running Node's own headers and the libfk20 that pkg-config finds.
set -eu
flags=$(pkg-config --cflags --libs fk20)
headers=$(node -p 'path.join(process.execPath, "../../include/node")')
folder=$(node -p 'process.platform + "-" + process.arch')
mkdir -p "$folder"
eval "set -- $flags"
"${CC:-cc}" -O2 -Wall -Wextra -shared -fPIC -pthread -Wl,-z,nodelete -isystem "$headers" addon.c \
  -o "$folder/addon.node" "$@"
