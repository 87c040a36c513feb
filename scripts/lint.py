#!/usr/bin/env python3
"""Run the formatters' checks, the linters and the generators' checks. Needs a configured build/."""

import json
import sys
from pathlib import Path

from checks import ROOT, Command, check_each, conclude, project_files, run, use_project_tools

GRAMMAR = ROOT / ".tools" / "include" / "spirv" / "unified1"


def is_generated(name: str) -> bool:
    with (ROOT / name).open() as file:
        return "do not edit" in file.read(300).lower()


def compiled_files() -> set[Path]:
    database = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    return {Path(entry["file"]).resolve() for entry in database}


def commands() -> list[Command]:
    written = [name for name in project_files("*.c", "*.h", "*.cpp") if not is_generated(name)]
    compiled = compiled_files()
    # The database holds flags that only the build's compiler knows.
    tidy: Command = [
        "clang-tidy",
        "-p",
        "build",
        "--quiet",
        "--extra-arg=-Wno-ignored-optimization-argument",
    ]
    return [
        ["mypy", "--scripts-are-modules", *project_files("*.py", ":!*lit.cfg.py")],
        ["mypy", "--cache-dir=/dev/null", "tests/lit/lit.cfg.py"],
        ["ruff", "check", "--quiet"],
        ["ruff", "format", "--diff", "--quiet", *project_files("*.py")],
        ["shellcheck", ".ci/run", *project_files("*.sh", "*.bash")],
        ["clang-format", "--dry-run", "--Werror", *written],
        ["scripts/generate_grammar.py", GRAMMAR, "--check"],
        *([*tidy, name] for name in written if ROOT / name in compiled),
    ]


if __name__ == "__main__":
    use_project_tools()
    sys.exit(conclude(check_each(lambda command: run(*command), commands())))
