#!/usr/bin/env python3
"""Run the formatters' checks, the linters and the generators' checks. Needs a configured build/."""

import argparse
import json
import sys
from pathlib import Path

from checks import ROOT, Command, check_each, conclude, project_files, run, use_project_tools

PYTHON_PACKAGE = ROOT / "bindings" / "python" / "sprig"
GRAMMAR = ROOT / ".tools" / "include" / "spirv" / "unified1"
# The C that a plain build leaves out, and the flags that it needs.
PROGRAM_FLAGS = ["-std=c11", "-Iinclude", "-Itools", "-D_GNU_SOURCE"]
UNBUILT = {
    "bindings/*.c": PROGRAM_FLAGS,
    "tests/fuzz/*.c": PROGRAM_FLAGS,
    "tests/packaging/assemble.c": PROGRAM_FLAGS,
    "tools/cli/system/windows.c": [
        *PROGRAM_FLAGS,
        "--target=x86_64-w64-mingw32",
        "-includetools/cli/system/windows.h",
    ],
}


def is_generated(name: str) -> bool:
    with (ROOT / name).open() as file:
        return "do not edit" in file.read(300).lower()


def compiled_files() -> set[Path]:
    database = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    return {Path(entry["file"]).resolve() for entry in database}


def type_check(folder: Path) -> Command:
    """Scripts import from their own folder, so each folder is a program of its own."""
    files = {*(ROOT / folder).glob("*.py")}
    if folder.name in ("bench", "examples"):
        files |= {*PYTHON_PACKAGE.glob("*.py")}
    return ["mypy", f"--cache-dir=build/mypy/{folder}", *sorted(files)]


def written_files() -> list[str]:
    return [name for name in project_files("*.c", "*.h", "*.cpp") if not is_generated(name)]


def commands() -> list[Command]:
    written = written_files()
    compiled = compiled_files()
    sources = [name for name in project_files("*.py") if not name.startswith("tests/")]
    # The database holds flags that only the build's compiler knows.
    tidy: Command = [
        "clang-tidy",
        "-p",
        "build",
        "--quiet",
        "--extra-arg=-Wno-ignored-optimization-argument",
    ]
    return [
        *map(type_check, {Path(name).parent for name in sources}),
        ["ruff", "check", "--quiet"],
        ["ruff", "format", "--diff", "--quiet", *project_files("*.py")],
        ["shellcheck", ".ci/run", *project_files("*.sh", "*.bash")],
        ["clang-format", "--dry-run", "--Werror", *written],
        ["scripts/check_layers.py"],
        ["scripts/generate_grammar.py", GRAMMAR, "--check"],
        ["scripts/generate_builder.py", GRAMMAR, "--check"],
        ["scripts/generate_op_reference.py", GRAMMAR, "--check"],
        *([*tidy, name] for name in written if ROOT / name in compiled),
        *(
            [*tidy, name, "--", *flags]
            for pattern, flags in UNBUILT.items()
            for name in project_files(pattern)
        ),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", action="store_true", help="only reformat the code, in place")
    use_project_tools()
    if parser.parse_args().format:
        run("clang-format", "-i", *written_files())
        run("ruff", "format", *project_files("*.py"))
        return 0
    return conclude(check_each(lambda command: run(*command), commands()))


if __name__ == "__main__":
    sys.exit(main())
