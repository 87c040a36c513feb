"""What the scripts that check the project have in common."""

import os
import subprocess
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parent.parent
JOBS = str(os.cpu_count() or 1)

Item = TypeVar("Item")
Command = list[str | Path]


class CheckFailure(Exception):
    pass


def use_project_tools(build: Path = ROOT / "build") -> None:
    """Put the built programs, then the installed tools, on PATH. Debian hides LLVM's."""
    llvm_folders = sorted(Path("/usr/lib").glob("llvm-*/bin"), reverse=True)
    folders = [build / "bin", ROOT / ".tools" / "bin", os.environ["PATH"], *llvm_folders]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))


def run(*command: str | Path, folder: Path = ROOT) -> str:
    """Return all that the command prints. If it fails, raise CheckFailure with the same."""
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    except FileNotFoundError as error:
        raise CheckFailure(f"{command[0]} is missing: run scripts/install_tools.sh all") from error
    if result.returncode:
        raise CheckFailure(f"{' '.join(map(str, command))}\n{result.stdout}")
    return result.stdout


def check_each(check: Callable[[Item], object], items: Iterable[Item]) -> Counter[str]:
    """Check the items on all cores, printing each failure."""

    def verdict(item: Item) -> str:
        try:
            check(item)
        except CheckFailure as failure:
            print(f"FAILED: {failure}", flush=True)
            return "failed"
        return "passed"

    with ThreadPoolExecutor(int(JOBS)) as pool:
        return Counter(pool.map(verdict, items))


def conclude(tally: Counter[str]) -> int:
    """Print the closing line and return the exit status."""
    skipped = f", {tally['skipped']} skipped" if tally["skipped"] else ""
    print(f"{tally['passed']} passed, {tally['failed']} failed{skipped}")
    return 1 if tally["failed"] or not tally["passed"] else 0


def project_files(*patterns: str) -> list[str]:
    """The files that git tracks or would track."""
    listing = run("git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns)
    return [name for name in listing.splitlines() if (ROOT / name).exists()]
