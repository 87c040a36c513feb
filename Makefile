# Short names for what CMake and the scripts do.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory

.PHONY: all test lint bench package two-files clean

all:
	cmake -S . -B build
	cmake --build build --parallel $(JOBS)

test:
	scripts/test.sh

lint:
	cmake -S . -B build -DSPRIG_TESTS=ON
	scripts/lint.py

package: all
	cpack --config build/CPackConfig.cmake -B build/packages

two-files:
	scripts/amalgamate.py build/two-files

clean:
	rm -rf build build-*
