#!/bin/sh
# From a bare Debian 12: installs a compiler if there is none, and builds sprig into build/bin.
# `build.sh cl` and `build.sh run` first install what `sprig cl` and the drivers of `sprig run` need.
set -eu
cd "$(dirname "$0")/.."

for part in build "$@"; do
    scripts/install_tools.sh "$part"
done
exec make
