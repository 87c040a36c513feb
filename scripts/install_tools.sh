#!/bin/sh
# Installs whichever tools are missing: install_tools.sh build|cl|run|test|bench|python|web|all
#
# Debian packages go in with apt-get. Those that Debian 12 has only in old versions come from
# conda-forge into .tools/, if micromamba, mamba or conda is at hand.
set -eu
cd "$(dirname "$0")/.."

build_packages="gcc libc6-dev make cmake"
test_packages="python3 libcmocka-dev llvm-22-tools"
cl_packages="llvm-22 llvm-22-dev clang-22 g++"
run_packages="libvulkan-dev ocl-icd-opencl-dev"
bench_packages="python3 mlir-22-tools spirv-cross oclgrind $cl_packages"
# For the tests of `sprig run`, the linters, the packaging checks and the shared checks.
other_packages="$run_packages mesa-vulkan-drivers vulkan-validationlayers graphviz jq
    clang-format clang-tidy shellcheck libclang-rt-22-dev
    git pkgconf dpkg-dev file gcc-mingw-w64-x86-64-win32 libc6-dev-i386 lib32gcc-12-dev"
platform_packages="wine wine64 gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user musl-tools
    chromium"
python_packages="python=3.11 scikit-build-core pip ninja numpy pytest"
conda_packages="spirv-tools=2026.2 spirv-headers=1.4.350.0 glslang=16 lit=22 ruff=0.16 mypy=2.3"

have() {
    command -v "$1" >/dev/null
}

install_debian() {
    if ! have apt-get; then
        echo "note: there is no apt-get, so make sure that you have the likes of: $*" >&2
        return
    fi
    missing=
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    as_root=
    if [ "$(id -u)" != 0 ]; then
        have sudo || { echo "error: as root, run: apt-get install$missing" >&2; exit 1; }
        as_root=sudo
    fi
    echo "Installing$missing"
    # One unreachable source need not stop the packages that come from the others.
    $as_root apt-get update -qq || true
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends $missing >/dev/null
}

# install_conda FOLDER PACKAGE...
install_conda() {
    prefix=$PWD/$1
    shift
    [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ] || return 0
    for manager in micromamba mamba conda; do
        if have $manager; then
            echo "Installing $* into $prefix"
            rm -rf "$prefix"
            $manager create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null
            echo "$*" >"$prefix/.packages"
            return
        fi
    done
    echo "note: install micromamba and run this again to get: $*" >&2
    echo "      Until then, whatever needs one of those is skipped." >&2
}

# shellcheck disable=SC2086
case ${1-} in
build)
    install_debian $build_packages
    ;;
cl)
    install_debian $cl_packages
    ;;
run)
    install_debian $run_packages
    ;;
test)
    install_debian $build_packages $test_packages
    install_conda .tools $conda_packages
    ;;
bench)
    install_debian $build_packages $bench_packages
    install_conda .tools $conda_packages
    ;;
python)
    install_conda .tools/python $python_packages
    ;;
web)
    install_conda .tools/web emscripten=4
    [ -d bindings/javascript/node_modules ] || (cd bindings/javascript && npm ci --silent)
    ;;
all)
    install_debian $build_packages $test_packages $bench_packages $other_packages $platform_packages
    install_conda .tools $conda_packages
    install_conda .tools/pocl pocl-cpu=7.1
    scripts/install_tools.sh python
    scripts/install_tools.sh web
    ;;
*)
    echo "usage: $0 build|cl|run|test|bench|python|web|all" >&2
    exit 2
    ;;
esac
