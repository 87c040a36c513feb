#!/bin/sh
# Builds dist/: the WebAssembly module, and the JavaScript and types around it.
set -eu
cd "$(dirname "$0")"
root=$PWD/../..

"$root/scripts/install_tools.sh" web
PATH=$root/.tools/web/bin:$PATH
emcmake cmake -S "$root" -B "$root/build-web" -DSPRIG_BINDING=ON -DSPRIG_EXAMPLES=OFF \
    -DSPRIG_INSTALL=OFF -DSPRIG_LTO=OFF >/dev/null
cmake --build "$root/build-web" --target sprig_binding --parallel "$(getconf _NPROCESSORS_ONLN)"
npx tsc
cp "$root/build-web/bin/sprig.wasm" "$root/LICENSE" dist/
