#!/bin/sh
# From a bare Debian 12: installs a compiler if there is none, builds sprig and compiles a kernel.
set -eu
cd "$(dirname "$0")/.."

scripts/install_tools.sh build
make
build/bin/sprig as --target-env vulkan1.1 examples/scale.mlir -o build/scale.spv
echo "Compiled examples/scale.mlir to build/scale.spv. The programs are in build/bin."
