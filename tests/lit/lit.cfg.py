"""Settings for lit. `lit tests/lit -D build=FOLDER` tests the programs of another build."""

import os
import shutil
from pathlib import Path
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

ROOT = Path(__file__).resolve().parents[2]
BUILD = (ROOT / lit_config.params.get("build", "build")).resolve()
# A test that needs one of these says so, as in `REQUIRES: sprig-run`.
OPTIONAL_PROGRAMS = ["sprig-cl", "sprig-run", "clang-22", "glslang", "mlir-opt", "spirv-opt"]

config.name = "sprig"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".spvasm", ".ll", ".cl", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(ROOT / "tests" / "lit")
config.test_exec_root = str(BUILD / "tests" / "lit")
config.substitutions.append(("%root", str(ROOT)))

llvm_folders = sorted(Path("/usr/lib").glob("llvm-*/bin"), reverse=True)
folders = [BUILD / "bin", ROOT / ".tools" / "bin", os.environ["PATH"], *llvm_folders]
path = os.pathsep.join(map(str, folders))
config.environment["PATH"] = path
# A sanitizer's report must not pass for the exit status of bad input.
config.environment["ASAN_OPTIONS"] = "abort_on_error=1"
config.environment["UBSAN_OPTIONS"] = "abort_on_error=1:print_stacktrace=1"

for program in OPTIONAL_PROGRAMS:
    if shutil.which(program, path=path):
        config.available_features.add(program)
