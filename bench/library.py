"""The tables of jobs that run within one process, and of each interface to them."""

import os
import shutil
import statistics
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measure import ROOT, markdown_table, measure, medians

MOST_SHADERS = 600
LARGEST_SMALL_SHADER = 16_000
COMMANDS = {
    "Optimize": ("opt -O -o outputs/", "spv"),
    "Validate": ("check", "spv"),
    "Binary to Khronos assembly": ("dis --emit=spvasm -o outputs/", "spv"),
    "Khronos assembly to binary": ("as -o outputs/", "spvasm"),
    "Binary to text": ("dis -o outputs/", "spv"),
    "Text to binary": ("as -o outputs/", "mlir"),
}


@dataclass
class Timing:
    size: float
    ours: float  # These two are in microseconds.
    theirs: float


def printed_rows(*command: str | Path) -> list[list[str]]:
    return [line.split("\t") for line in subprocess.check_output(command, text=True).splitlines()]


def time_in_process(files: list[str]) -> dict[str, list[Timing]]:
    timings = defaultdict(list)
    for job, *numbers in printed_rows("in_process", *files):
        timings[job].append(Timing(*map(float, numbers)))
    return timings


def median_ratio(timings: list[Timing]) -> float:
    """A ratio of sums would lean on the few modules that the peer is very slow on."""
    return statistics.median(each.theirs / each.ours for each in timings)


def copy_valid_shaders(folder: Path) -> list[str]:
    found = sorted(folder.rglob("*.spv"))
    found = found[:: -(-len(found) // MOST_SHADERS)]

    def is_valid(path: Path) -> bool:
        return subprocess.run(["spirv-val", path], capture_output=True).returncode == 0

    with ThreadPoolExecutor() as pool:
        valid = [
            path for path, is_so in zip(found, pool.map(is_valid, found), strict=True) if is_so
        ]
    return [shutil.copy(path, f"shader{number}.spv") for number, path in enumerate(valid)]


def shader_table(timings: dict[str, list[Timing]]) -> str:
    def halves(of: list[Timing]) -> list[list[Timing]]:
        small = [each for each in of if each.size <= LARGEST_SMALL_SHADER]
        return [small, [each for each in of if each.size > LARGEST_SMALL_SHADER]]

    rows = [
        [
            job,
            f"{sum(each.ours for each in times) / 1e3:.1f}",
            f"{sum(each.theirs for each in times) / 1e3:.0f}",
            *(f"{median_ratio(part):.1f}" if part else "" for part in (times, *halves(times))),
        ]
        for job, times in timings.items()
    ]
    small, large = map(len, halves(timings["Validate"]))
    limit = f"{LARGEST_SMALL_SHADER // 1000} kB"
    heading = [f"Job, on {small + large} shaders", "sprig ms", "SPIRV-Tools ms", "Median ratio"]
    heading += [f"Of the {small} up to {limit}", f"Of the {large} larger"]
    return markdown_table(heading, 1, rows)


def kernel_table() -> str:
    rows = [
        [job, f"{time.ours:.1f}", f"{time.theirs:.1f}", f"{time.theirs / time.ours:.1f}"]
        for job, (time,) in time_in_process([]).items()
    ]
    return markdown_table(["Job", "sprig µs", "SPIRV-Tools µs", "Ratio"], 1, rows)


def interface_table(files: list[str], timings: dict[str, list[Timing]], build: Path) -> str:
    Path("outputs").mkdir(exist_ok=True)
    for form in ("text", "spvasm"):
        measure(f"sprig dis --emit={form} -o ./ {' '.join(files)}")
    os.environ["PYTHONPATH"] = str(build / "python")
    packages = [
        dict(printed_rows(ROOT / ".tools" / program, ROOT / script, *files))
        for program, script in (
            ("python/bin/python", "bench/package.py"),
            ("web/bin/node", "bindings/javascript/bench/time.ts"),
        )
    ]
    rows = []
    for job, (words, suffix) in COMMANDS.items():
        inputs = " ".join(file.removesuffix("spv") + suffix for file in files)
        (command,) = medians([f"sprig {words} {inputs}"], budget=0.5)
        times = [sum(each.ours for each in timings[job]) / 1e3, command.processor_seconds * 1e3]
        times += [float(package[job]) for package in packages]
        rows.append([job, *(f"{time:.1f}" for time in times)])
    return markdown_table(["Job, in ms", "C", "Command line", "Python", "WebAssembly"], 1, rows)
