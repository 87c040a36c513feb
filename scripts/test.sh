#!/bin/sh
# From a bare Debian 12: installs the test tools, then builds and runs the tests.
set -eu
cd "$(dirname "$0")/.."

scripts/install_tools.sh test
exec python3 scripts/run_tests.py "$@"
