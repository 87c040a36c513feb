"""Timing whole processes."""

import os
import platform
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIME_LIMIT = 10
OUTPUT = "out"


class CommandFailure(Exception):
    pass


@dataclass(order=True)
class Cost:
    seconds: float
    processor_seconds: float
    megabytes: float
    was_cut_off: bool = False


def use_build(build: Path) -> None:
    llvm_folders = sorted(Path("/usr/lib").glob("llvm-*/bin"), reverse=True)
    folders = [build / "bin", build / "bench", ROOT / ".tools" / "bin", *llvm_folders]
    os.environ["PATH"] = os.pathsep.join([*map(str, folders), os.environ["PATH"]])


def measure(command: str) -> Cost:
    """One run, in the current folder. Commands on several lines run in turn, and add up."""
    total = Cost(0, 0, 0)
    for line in command.splitlines():
        program, *arguments = shlex.split(line)
        if not (path := shutil.which(program)):
            raise CommandFailure(f"{program} is not installed")
        Path(OUTPUT).unlink(missing_ok=True)
        result = subprocess.run(
            ["launch", str(TIME_LIMIT), path, *arguments],
            capture_output=True,
            text=True,
            errors="replace",
            check=True,
        )
        seconds, processor_seconds, kilobytes, status = map(float, result.stdout.split())
        total.seconds += seconds
        total.processor_seconds += processor_seconds
        total.megabytes = max(total.megabytes, kilobytes / 1024)
        total.was_cut_off |= status == -signal.SIGALRM
        if status and not total.was_cut_off:
            said = result.stderr.partition("\n")[0][:200]
            raise CommandFailure(f"{line[:200]} exits {status:.0f}: {said}")
    return total


def medians(commands: Sequence[str], budget: float) -> list[Cost]:
    """The median run of each. They take turns, and each stops once it has had `budget` seconds."""
    runs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(30):
        for command, costs in zip(commands, runs, strict=True):
            if sum(cost.seconds for cost in costs) < budget:
                costs.append(measure(command))
    return [sorted(costs)[len(costs) // 2] for costs in runs]


def describe_machine() -> str:
    listing = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", listing.read_text() if listing.exists() else "")
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"


def markdown_table(heading: Sequence[str], text_columns: int, rows: Sequence[Sequence[str]]) -> str:
    rule = ["---" if column < text_columns else "--:" for column in range(len(heading))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *rows))


def replace_section(page: Path, name: str, text: str) -> None:
    """Put `text` between the page's `<!-- name -->` and `<!-- end -->` lines."""
    before, opening, rest = page.read_text().partition(f"<!-- {name} -->\n")
    _, closing, after = rest.partition("<!-- end -->")
    if not closing:
        raise SystemExit(f"{page} has no section '{name}'")
    page.write_text(before + opening + text + closing + after)
