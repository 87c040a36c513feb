#!/usr/bin/env python3
"""Build the libFuzzer targets under ASan and UBSan and run each, starting from the lit tests.

With no --seconds, each makes a short run from a fixed seed. Findings are left in build-fuzz/.
"""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

from checks import JOBS, ROOT, check_each, conclude, run, use_project_tools

BUILD = ROOT / "build-fuzz"
TARGETS = ["text", "binary", "assembly", "passes", "optimizer", "run"]
SHORT_RUN = 5000
LARGEST_INPUT = 16384
SANITIZERS = "address,undefined"


def build_targets() -> None:
    settings = ["-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_BUILD_TYPE=None"]
    settings += [
        "-DCMAKE_C_FLAGS=-O1 -g1 -fsanitize=fuzzer-no-link",
        f"-DSPRIG_SANITIZE={SANITIZERS}",
    ]
    run("cmake", "-S", ROOT, "-B", BUILD, *settings)
    run("cmake", "--build", BUILD, "--parallel", JOBS, "--target", "sprig_core")
    for target in TARGETS:
        flags = ["-O1", "-g1", "-Iinclude", f"-fsanitize=fuzzer,{SANITIZERS}"]
        (BUILD / target).unlink(missing_ok=True)
        run(
            "clang-22",
            *flags,
            f"tests/fuzz/{target}.c",
            BUILD / "libsprig.a",
            "-lm",
            "-o",
            BUILD / target,
        )


def make_seeds(folder: Path) -> None:
    """Each case of each lit test as text, and as a binary if it makes one."""
    shutil.rmtree(folder, ignore_errors=True)
    for form in ("text", "binary", "assembly"):
        (folder / form).mkdir(parents=True)
    for test in sorted((ROOT / "tests" / "lit").rglob("*.spvasm")):
        (folder / "assembly" / test.name).write_text(re.sub(r"(?m)^;.*\n", "", test.read_text()))
        binary = folder / "binary" / f"{test.stem}.spv"
        subprocess.run(["spirv-as", test, "-o", binary], capture_output=True)
    for test in sorted((ROOT / "tests" / "lit").rglob("*.mlir")):
        for number, case in enumerate(test.read_text().split("// -----")):
            text = folder / "text" / f"{test.parent.name}-{test.stem}-{number}"
            text.write_text(re.sub(r"(?m)^\s*//.*\n", "", case))
            binary = folder / "binary" / text.name
            subprocess.run(["sprig", "as", text, "-o", binary], capture_output=True)


def make_kernel_seeds(folder: Path) -> None:
    """The kernels that the tests of `sprig run` hold, as binaries."""
    tests, sources = ROOT / "tests" / "lit" / "run", folder.with_name("kernel-sources")
    folder.mkdir()
    for test in sorted(tests.glob("*.test")):
        for name, text in re.findall(r"(?ms)^#--- (\S+)\n(.*?)(?=^#--- |\Z)", test.read_text()):
            sources.mkdir(exist_ok=True)
            (sources / f"{test.stem}-{name}").write_text(text)
    compilers = {
        ".comp": ["glslang", "-V", "--target-env", "vulkan1.3"],
        ".cl": ["sprig", "cl"],
        ".mlir": ["sprig", "as"],
        ".spvasm": ["sprig", "as"],
    }
    for source in sorted([*tests.rglob("*"), *sources.iterdir()]):
        if (compiler := compilers.get(source.suffix)) and shutil.which(compiler[0]):
            subprocess.run([*compiler, source, "-o", folder / source.name], capture_output=True)


def fuzz(target: str, options: argparse.Namespace) -> None:
    corpus = BUILD / "corpus" / target
    if not options.seconds:
        shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir(parents=True, exist_ok=True)
    forms = {
        "run": ["kernels"],
        "optimizer": ["kernels", "binary"],
        "passes": ["text", "binary"],
        "assembly": ["assembly", "binary"],
    }.get(target, [target])
    seeds = [BUILD / "seeds" / form for form in forms]
    length = (
        [f"-max_total_time={options.seconds}"]
        if options.seconds
        else [f"-runs={SHORT_RUN}", "-seed=1"]
    )
    limits = [f"-max_len={LARGEST_INPUT}", "-timeout=25", f"-artifact_prefix={BUILD}/{target}-"]
    printed = run(
        BUILD / target,
        "-verbosity=0",
        "-print_final_stats=1",
        *length,
        *limits,
        corpus,
        *seeds,
        *options.corpus,
    )
    print(f"{target}: {re.findall(r'executed_units: *([0-9]+)', printed)[-1]} inputs")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="*", type=Path, help="more folders of inputs to start from")
    parser.add_argument("--seconds", type=int, help="how long to run each target")
    parser.add_argument("--only", choices=TARGETS, help="run just one target")
    options = parser.parse_args()

    use_project_tools()
    build_targets()
    make_seeds(BUILD / "seeds")
    make_kernel_seeds(BUILD / "seeds" / "kernels")
    targets = [options.only] if options.only else TARGETS
    return conclude(check_each(lambda target: fuzz(target, options), targets))


if __name__ == "__main__":
    sys.exit(main())
