#!/usr/bin/env python3
"""Build sprig for other platforms and test it there: Windows under Wine, ARM under QEMU, and musl.

Each program must write the same bytes as the one in build/. Needs `make` first.
"""

import argparse
import filecmp
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from checks import JOBS, ROOT, CheckFailure, Command, check_each, conclude, run, use_project_tools

EMULATORS: dict[str, Command] = {
    "windows": ["wine"],
    "aarch64": ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"],
    "musl": [],
}


def build(platform: str) -> Path:
    folder = ROOT / f"build-{platform}"
    toolchain = ROOT / "cmake" / "toolchains" / f"{platform}.cmake"
    settings = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_FLAGS=-O1", "-DSPRIG_EXAMPLES=OFF"]
    settings += ["-DSPRIG_INSTALL=OFF", f"-DSPRIG_TESTS={platform != 'windows'}"]
    run("cmake", "-B", folder, "--toolchain", toolchain, *settings)
    run("cmake", "--build", folder, "--parallel", JOBS)
    return folder


def use(program: Command, folder: Path, shaders: list[Path]) -> None:
    """Do in `folder` what a build does, with names that are not ASCII."""
    (folder / "выход").mkdir(parents=True)
    shutil.copy(ROOT / "examples" / "scale.mlir", folder / "缩放.mlir")
    (folder / "é.spv").write_text("an older output")
    run(*program, "as", "缩放.mlir", "-o", "é.spv", folder=folder)
    run("sh", "-c", '"$@" dis - <é.spv | "$@" as - -o - >piped.spv', "-", *program, folder=folder)
    run(*program, "dis", "-j2", "é.spv", "piped.spv", "-o", "выход", folder=folder)
    run(*program, "opt", "-O", "-j2", "é.spv", *shaders, "-o", "выход", folder=folder)
    run("sh", "-c", '! "$@" as piped.spv é.spv -o é.spv', "-", *program, folder=folder)
    run("sh", "-c", 'echo broken | "$@" as - -o é.spv; test $? = 1', "-", *program, folder=folder)


def differences(left: Path, right: Path) -> list[str]:
    names = {str(path.relative_to(top)) for top in (left, right) for path in top.rglob("*.*")}
    _, unlike, missing = filecmp.cmpfiles(left, right, names, shallow=False)
    return [*unlike, *missing]


def check_platform(platform: str, shaders: list[Path]) -> None:
    folder = build(platform)
    if platform != "windows":
        run("ctest", "--test-dir", folder, "--output-on-failure", "-j", JOBS)
    program = folder / "bin" / ("sprig.exe" if platform == "windows" else "sprig")
    with tempfile.TemporaryDirectory() as name:
        use([ROOT / "build" / "bin" / "sprig"], Path(name, "native"), shaders)
        use([*EMULATORS[platform], program], Path(name, "other"), shaders)
        if unlike := differences(Path(name, "native"), Path(name, "other")):
            raise CheckFailure(f"{platform} writes other files: {' '.join(map(str, unlike))}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaders", nargs="*", type=Path, help="folders of .spv files to compare on")
    parser.add_argument("--only", choices=EMULATORS, help="check just one platform")
    options = parser.parse_args()
    shaders = [path.resolve() for folder in options.shaders for path in folder.rglob("*.spv")]

    use_project_tools()
    os.environ.update(WINEPREFIX=str(ROOT / "build-wine"), WINEDEBUG="-all", LC_ALL="C.UTF-8")
    tally: Counter[str] = Counter()
    for platform in [options.only] if options.only else EMULATORS:
        tally += check_each(lambda each: check_platform(each, shaders), [platform])
    return conclude(tally)


if __name__ == "__main__":
    sys.exit(main())
