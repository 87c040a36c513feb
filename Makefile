# Short names for the CMake builds.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory

.PHONY: all clean

all:
	cmake -S . -B build
	cmake --build build --parallel $(JOBS)

clean:
	rm -rf build build-*
