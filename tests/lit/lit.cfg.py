"""Settings for lit. `lit tests/lit -D build=FOLDER` tests the programs of another build."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

ROOT = Path(__file__).resolve().parents[2]
BUILD = (ROOT / lit_config.params.get("build", "build")).resolve()
# A test that needs one of these says so, as in `REQUIRES: sprig-cl`.
OPTIONAL_PROGRAMS = ["sprig-cl", "clang-22", "glslang", "mlir-opt", "spirv-opt"]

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

for program in [*OPTIONAL_PROGRAMS, "example-saxpy", "example-collatz", "dot", "cmake"]:
    if shutil.which(program, path=path):
        config.available_features.add(program)

# Kernels run on the two drivers that need no GPU: `REQUIRES: lavapipe` or `REQUIRES: pocl`.
# `%run` has the built-in device; `%lavapipe` and `%pocl` name the drivers.
LISTING = [
    "env",
    "LSAN_OPTIONS=detect_leaks=0",
    str(BUILD / "bin" / "sprig"),
    "run",
    "--list-devices",
]
has_drivers = "Vulkan" in subprocess.check_output(LISTING, text=True)
lavapipe = sorted(Path("/usr/share/vulkan/icd.d").glob(f"lvp_icd.{platform.machine()}.json"))
pocl = Path(os.environ.get("SPRIG_POCL", ROOT / ".tools" / "pocl")) / "etc/OpenCL/vendors"
# The drivers keep memory to the end, which a leak check would blame on sprig.
ON_DRIVER = "env LSAN_OPTIONS=detect_leaks=0 sprig run --device"
config.substitutions.append(("%run", "sprig run --device builtin"))
config.substitutions.append(("%lavapipe", f"{ON_DRIVER} llvmpipe"))
config.substitutions.append(("%pocl", f"{ON_DRIVER} opencl"))
if has_drivers:
    config.available_features.add("drivers")
if has_drivers and lavapipe:
    config.available_features.add("lavapipe")
    config.environment["VK_ICD_FILENAMES"] = str(lavapipe[0])
    config.environment["MESA_SHADER_CACHE_DISABLE"] = "true"
if any(Path("/usr/share/vulkan/explicit_layer.d").glob("*khronos_validation.json")):
    config.available_features.add("vulkan-validation")
if has_drivers and pocl.exists():
    config.available_features.add("pocl")
    config.environment["OCL_ICD_VENDORS"] = str(pocl)
    config.environment["POCL_CACHE_DIR"] = str(BUILD / "tests" / "pocl")


def has_recent_spirv_tools() -> bool:
    program = shutil.which("spirv-val", path=path)
    printed = subprocess.check_output([program, "--version"], text=True) if program else ""
    year = re.search(r"Tools v?(\d{4})\.", printed)
    return bool(year and int(year[1]) >= 2026)


# An older SPIRV-Tools misjudges the newer instructions.
if has_recent_spirv_tools():
    config.available_features.add("spirv-tools")
