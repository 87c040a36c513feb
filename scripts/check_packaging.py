#!/usr/bin/env python3
"""Show that each way of getting sprig assembles a kernel outside the checkout. Needs `make` first.

FetchContent takes the last commit; everything else takes the working tree.
"""

import argparse
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from checks import ROOT, CheckFailure, check_each, conclude, run, use_project_tools

BUILD = ROOT / "build"
WARNINGS = ["-std=c11", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror"]
LARGEST_PROGRAM = 2_000_000


def require(condition: object, fault: str) -> None:
    if not condition:
        raise CheckFailure(fault)


def shell(command: str, folder: Path) -> str:
    return run("sh", "-ec", command, folder=folder)


def require_assembles(command: str, folder: Path) -> None:
    """`command` must write the same bytes as the program in build/ does."""
    shell(f"{command} scale.mlir >got.spv; {BUILD}/bin/sprig as scale.mlir | cmp - got.spv", folder)


def install(folder: Path) -> Path:
    run("cmake", "--install", BUILD, "--strip", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")  # It must not mind where it is.


def build_project(folder: Path, *settings: str) -> None:
    run("cmake", "-S", folder, "-B", folder / "build", *settings)
    run("cmake", "--build", folder / "build")
    require_assembles("build/assemble", folder)


def check_installed_programs(folder: Path) -> None:
    prefix = install(folder)
    program = prefix / "bin" / "sprig"
    require_assembles(f"{program} as", folder)
    size = program.stat().st_size
    require(size <= LARGEST_PROGRAM, f"the stripped sprig has {size} bytes")
    needed = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", program))
    require(set(needed) <= {"libc.so.6", "libm.so.6"}, f"sprig needs {needed}")
    page = (prefix / "share" / "man" / "man1" / "sprig-as.1").read_text()
    require(r"\-\-target\-env" in page, "the man page of sprig as lacks --target-env")
    completion = f"""PATH={prefix}/bin:$PATH; . {prefix}/share/bash-completion/completions/sprig
        COMP_WORDS=(sprig opt --canon); COMP_CWORD=2; _sprig; echo "$COMPREPLY" """
    offered = run("bash", "-c", completion).strip()
    require(offered == "--canonicalize", f"completion offers '{offered}'")


def check_pkg_config(folder: Path) -> None:
    libraries = next(install(folder).glob("lib*/**/pkgconfig")).parent
    flags = f"$(PKG_CONFIG_PATH={libraries}/pkgconfig pkg-config --cflags --libs sprig)"
    for compiler in ("cc", "cc -static", "c++ -x c++"):
        shell(f"{compiler} -Wall -Wextra -pedantic -Werror assemble.c {flags} -o assemble", folder)
        require_assembles(f"LD_LIBRARY_PATH={libraries} ./assemble", folder)
    symbols = run("nm", "-D", "--defined-only", "-j", libraries / "libsprig.so").split()
    leaked = [symbol for symbol in symbols if not symbol.startswith("sprig_")]
    require(symbols and not leaked, f"the shared library exports {leaked}")


def check_cmake_package(folder: Path) -> None:
    build_project(folder, f"-DCMAKE_PREFIX_PATH={install(folder)}")
    require_assembles("build/assemble_shared", folder)


def check_shader_build(folder: Path) -> None:
    """Builds the recipe of the manual, as it stands there."""
    page = (ROOT / "docs" / "moving-from-spirv-tools.md").read_text()
    (folder / "CMakeLists.txt").write_text(page.split("```cmake\n")[1].split("```")[0])
    run("cmake", "-S", folder, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={install(folder)}")
    run("cmake", "--build", folder / "build")
    listing = shell("build/viewer >got.spv; spirv-val got.spv; spirv-dis got.spv", folder)
    is_optimized = "OpEntryPoint Fragment" in listing and "OpFunctionCall" not in listing
    require(is_optimized and "OpName" not in listing, f"the embedded shader is\n{listing}")


def check_fetch_content(folder: Path) -> None:
    commit = run("git", "rev-parse", "HEAD").strip()
    build_project(folder, f"-DSPRIG_REPOSITORY={ROOT.as_uri()}", f"-DSPRIG_COMMIT={commit}")


def check_packages(folder: Path) -> None:
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    run("dpkg-deb", "--extract", next(folder.glob("sprig_*.deb")), folder / "root")
    require_assembles("root/usr/bin/sprig as", folder)
    shell("mkdir unpacked; tar -xf sprig-*.tar.gz -C unpacked", folder)
    require_assembles("unpacked/*/bin/sprig as", folder)


def two_file_check(*compiler: str, can_run: bool = True) -> Callable[[Path], None]:
    def check(folder: Path) -> None:
        run(ROOT / "scripts" / "amalgamate.py", folder)
        sources = ["-DUSES_TWO_FILES", "assemble.c", "sprig.c", "-lm"]
        run(*compiler, *WARNINGS, *sources, "-o", "assemble", folder=folder)
        if can_run:
            require_assembles("./assemble", folder)

    return check


CHECKS = {
    "fetch-content": check_fetch_content,
    "two-files-gcc": two_file_check("gcc"),
    "two-files-clang": two_file_check("clang-22"),
    "two-files-32-bit": two_file_check("gcc", "-m32"),
    "two-files-mingw": two_file_check("x86_64-w64-mingw32-gcc", can_run=False),
    "programs": check_installed_programs,
    "pkg-config": check_pkg_config,
    "cmake-package": check_cmake_package,
    "shader-build": check_shader_build,
    "packages": check_packages,
}


def check_elsewhere(name: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "tests" / "packaging", folder, dirs_exist_ok=True)
        shutil.copy(ROOT / "examples" / "scale.mlir", folder)
        CHECKS[name](Path(folder))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", default="", help=f"a regex on these names: {', '.join(CHECKS)}")
    pattern = parser.parse_args().match
    use_project_tools()
    return conclude(
        check_each(check_elsewhere, [name for name in CHECKS if re.search(pattern, name)])
    )


if __name__ == "__main__":
    sys.exit(main())
