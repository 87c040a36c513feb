#!/usr/bin/env python3
"""Install the Python and the JavaScript package outside the checkout, and test them. Needs `make` first.

Each must write the same bytes as the program in build/. The Python package is made from the last commit.
"""

import argparse
import filecmp
import gzip
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from checks import ROOT, CheckFailure, Command, check_each, conclude, run, use_project_tools

PYTHON = ROOT / ".tools" / "python" / "bin" / "python"
PACKAGE = ROOT / "bindings" / "javascript"
LARGEST_GZIPPED_MODULE = 600_000


def require_same_bytes(optimizer: Command, folder: Path, shaders: list[Path]) -> None:
    """`optimizer` takes a folder for its output, and then its inputs."""
    run("sprig", "as", ROOT / "examples" / "scale.mlir", "-o", folder / "scale.spv")
    inputs = [folder / "scale.spv", *shaders]
    for name in ("native", "other"):
        (folder / name).mkdir()
    run("sprig", "opt", "-O", *inputs, "-o", folder / "native")
    run(*optimizer, "other", *inputs, folder=folder)
    names = [path.name for path in inputs]
    _, unlike, missing = filecmp.cmpfiles(folder / "native", folder / "other", names, shallow=False)
    if unlike or missing:
        raise CheckFailure(f"{optimizer[0]} writes other bytes for {' '.join(unlike + missing)}")


def check_python(folder: Path, shaders: list[Path]) -> None:
    """pip makes a wheel on the way from a git URL, so one build tests both."""
    address = f"git+{ROOT.as_uri()}"
    run(PYTHON, "-m", "pip", "wheel", "--no-index", "--no-build-isolation", "-w", folder, address)
    run(PYTHON, "-m", "venv", "--system-site-packages", "--without-pip", folder / "venv")
    python = folder / "venv" / "bin" / "python"
    run(python, "-m", "pip", "install", "--no-index", next(folder.glob("sprig-*-py3-none-*.whl")))
    run(python, "-m", "pytest", "-qp", "no:cacheprovider", ROOT / "tests" / "python", folder=folder)
    require_same_bytes([python, ROOT / "examples" / "optimize_folder.py"], folder, shaders)


def check_npm(folder: Path, shaders: list[Path]) -> None:
    for script in ("build", "lint", "test"):
        run("npm", "run", script, folder=PACKAGE)
    size = len(gzip.compress((PACKAGE / "dist" / "sprig.wasm").read_bytes()))
    if size > LARGEST_GZIPPED_MODULE:
        raise CheckFailure(f"sprig.wasm has {size} bytes gzipped")
    run("npm", "pack", "--pack-destination", folder, folder=PACKAGE)
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--offline", "--no-audit", next(folder.glob("*.tgz")), folder=folder)
    for part in ("playground/examples", "test"):
        shutil.copytree(PACKAGE / part, folder / part)
    run("node", "--test", "test/package.test.js", folder=folder)
    require_same_bytes(["node", "test/optimize-folder.js"], folder, shaders)


CHECKS: dict[str, Callable[[Path, list[Path]], None]] = {
    "python": check_python,
    "npm": check_npm,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaders", nargs="*", type=Path, help="folders of .spv files to compare on")
    parser.add_argument("--only", choices=CHECKS, help="check just one way")
    options = parser.parse_args()
    shaders = [path.resolve() for folder in options.shaders for path in folder.rglob("*.spv")]

    def check_elsewhere(name: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            CHECKS[name](Path(folder), shaders)

    use_project_tools()
    return conclude(check_each(check_elsewhere, [options.only] if options.only else CHECKS))


if __name__ == "__main__":
    sys.exit(main())
