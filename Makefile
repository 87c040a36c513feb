# Short names for what CMake and the scripts do.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory

.PHONY: all test lint format bench package two-files playground clean

all:
	cmake -S . -B build
	cmake --build build --parallel $(JOBS)

test:
	scripts/test.sh

lint:
	cmake -S . -B build -DSPRIG_TESTS=ON
	scripts/lint.py

format:
	scripts/lint.py --format

# SHADERS names a folder of real .spv files. WRITE=1 puts the figures into docs/benchmarks.md.
bench:
	scripts/install_tools.sh bench
	$(MAKE) all
	cmake --build build --target bench_tools
ifdef SHADERS
	scripts/install_tools.sh python
	.tools/python/bin/pip install -qU --no-index --no-build-isolation --target build/python .
	cd bindings/javascript && npm run --silent build
endif
	bench/run.py $(if $(SHADERS),--shaders $(SHADERS)) $(if $(WRITE),--write)
	bench/scaling.py $(if $(WRITE),--write)

package: all
	cpack --config build/CPackConfig.cmake -B build/packages

two-files:
	scripts/amalgamate.py build/two-files

playground:
	cd bindings/javascript && npm run playground

clean:
	rm -rf build build-*
