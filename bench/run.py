#!/usr/bin/env python3
"""Time sprig beside MLIR, SPIRV-Tools and llc, in one run. docs/benchmarks.md has the method."""

import argparse
import contextlib
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import library
from chart import bar_chart
from measure import (
    OUTPUT,
    ROOT,
    CommandFailure,
    Cost,
    describe_machine,
    markdown_table,
    measure,
    medians,
    replace_section,
    use_build,
)
from shapes import SHAPES, linkable_text, opencl_text, text_of

SIZES = {"small": 0, "large": 10}
TO_BINARY = "mlir-translate --no-implicit-module --serialize-spirv"
TO_TEXT = "mlir-translate --no-implicit-module --deserialize-spirv"
# Each job's input, sprig's command and the peer's.
CONVERSIONS = {
    "text to binary": ("mlir", "sprig as", TO_BINARY),
    "binary to text": ("spv", "sprig dis", TO_TEXT),
    "parse and print": ("mlir", "sprig-opt", "mlir-opt"),
    "canonicalize, CSE": (
        "mlir",
        "sprig-opt --canonicalize --cse",
        "mlir-opt --canonicalize --cse",
    ),
}
COMMANDS = {
    "validate": ("sprig check", "spirv-val"),
    "optimize": ("sprig opt -O", "spirv-opt -O"),
    "optimize for size": ("sprig opt -Os", "spirv-opt -Os"),
    "legalize HLSL": ("sprig opt --legalize-hlsl", "spirv-opt --legalize-hlsl"),
    "strip": ("sprig opt --strip-debug", "spirv-opt --strip-debug"),
    "reflect": ("sprig info --json", "spirv-cross --reflect json"),
    "draw control flow": ("sprig info --cfg", "spirv-cfg"),
}
PASSES = [
    "canonicalize",
    "cse",
    "inline",
    "symbol-dce",
    "spirv-update-vce",
    "spirv-lower-abi-attrs",
    "decorate-spirv-composite-type-layout",
    "spirv-rewrite-inserts",
    "spirv-unify-aliased-resource",
    "spirv-webgpu-prepare",
    "spirv-canonicalize-gl",
    "spirv-promote-to-replicated-constants",
]
SHOWN_SHAPES = 3
HEADING = ["Job", "Input", "Peer", "sprig ms", "sprig MB", "Peer ms", "Peer MB", "Ratio"]


@dataclass
class Job:
    name: str
    input: str
    ours: str
    theirs: str

    @property
    def peer(self) -> str:
        return self.theirs.partition(" ")[0]


def with_output(command: str, output: str = OUTPUT) -> str:
    return (
        command
        if re.match("sprig check|spirv-val|spirv-cross", command)
        else f"{command} -o {output}"
    )


def file_job(name: str, label: str, file: str, ours: str, theirs: str) -> Job:
    return Job(name, label, with_output(f"{ours} {file}"), with_output(f"{theirs} {file}"))


def conversion(name: str, stem: str) -> Job:
    suffix, ours, theirs = CONVERSIONS[name]
    return file_job(name, stem, f"{stem}.{suffix}", ours, theirs)


def make_module(stem: str, text: str) -> None:
    Path(f"{stem}.mlir").write_text(text)
    measure(f"sprig as {stem}.mlir -o {stem}.spv")


def mlir_jobs() -> Iterator[Job]:
    for size, scale in SIZES.items():
        make_module(size, text_of("many-functions", scale))
        yield from (conversion(name, size) for name in CONVERSIONS)


def command_jobs() -> Iterator[Job]:
    make_module("medium", text_of("many-functions", 1))
    for name, (ours, theirs) in COMMANDS.items():
        yield file_job(name, "medium", "medium.spv", ours, theirs)
    files = "medium.spv medium.spv"
    yield Job("compare", "medium", f"sprig diff {files}", f"spirv-diff {files}")
    yield from linking_jobs()


def shape_jobs() -> Iterator[Job]:
    for shape in list(SHAPES)[1:]:
        make_module(shape, text_of(shape, 1))
        yield from (conversion(name, shape) for name in ("text to binary", "binary to text"))


def pass_jobs() -> Iterator[Job]:
    # MLIR's requirement passes want to be told the target.
    target = "#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>"
    text = text_of("many-functions", 1)
    Path("passes.mlir").write_text(
        text.replace("{", f"attributes {{spirv.target_env = {target}}} {{", 1)
    )
    for name in PASSES:
        yield file_job(name, "medium", "passes.mlir", f"sprig-opt --{name}", f"mlir-opt --{name}")


def linking_jobs() -> Iterator[Job]:
    parts = [f"part{number}" for number in range(20)]
    for number, part in enumerate(parts):
        make_module(part, linkable_text(number, len(parts), functions=10))
    listed = f"{' '.join(f'{part}.spv' for part in parts)} -o {OUTPUT}"
    yield Job("link", "20 modules", f"sprig link {listed}", f"spirv-link {listed}")

    if shutil.which("sprig-cl") and shutil.which("clang-22"):
        for size, count in (("small", 1), ("medium", 300)):
            Path(f"{size}.cl").write_text(opencl_text(count))
            measure(f"clang-22 -target spir64 -O1 -c -emit-llvm {size}.cl -o {size}.bc")
            theirs = "llc -O0 -mtriple=spirv64 -filetype=obj"
            yield file_job("LLVM IR to binary", size, f"{size}.bc", "sprig cl", theirs)


def device_jobs() -> Iterator[Job]:
    """The built-in device beside Oclgrind, each on one core."""
    if not all(map(shutil.which, ("sprig-cl", "clang-22", "oclgrind-kernel", "taskset"))):
        return
    source = ROOT / "bench" / "kernels.cl"
    measure(f"sprig cl -O2 {source} -o kernels.spv")
    Path("cells.raw").write_bytes(bytes(4 * 16384))
    for name in re.findall(r"kernel void (\w+)", source.read_text()):
        buffers = "<size=65536 fill=0>\n" * 2
        Path(f"{name}.sim").write_text(f"{source}\n{name}\n16384 1 1\n256 1 1\n{buffers}")
        ours = f"taskset -c 0 sprig run kernels.spv --device builtin --entry {name} --groups 64"
        ours += f" --group-size 256 @cells.raw @cells.raw --save 0={OUTPUT}"
        theirs = f"oclgrind-kernel --num-threads 1 {name}.sim"
        yield Job(name, "checks", ours, f"{theirs} --data-races --uninitialized")
        yield Job(name, "no checks", f"{ours} --no-checks", theirs)


def cost_cells(cost: Cost) -> list[str]:
    milliseconds = cost.seconds * 1e3
    digits = 1 if milliseconds < 100 else 0
    return [f"{'>' * cost.was_cut_off}{milliseconds:.{digits}f}", f"{cost.megabytes:.0f}"]


def job_row(job: Job) -> list[str]:
    measure(job.ours)  # So that a failure of sprig's is not taken for the peer's.
    try:
        ours, theirs = medians([job.ours, job.theirs], budget=3 if job.input == "large" else 0.5)
        ratio = f"{'>' * theirs.was_cut_off}{theirs.seconds / ours.seconds:.1f}"
        peer_cells = [*cost_cells(theirs), ratio]
    except CommandFailure as failure:
        print(f"note: {failure}", file=sys.stderr)
        (ours,) = medians([job.ours], budget=0.5)
        peer_cells = ["fails" if shutil.which(job.peer) else "missing", "", ""]
    return [job.name, job.input, f"`{job.peer}`", *cost_cells(ours), *peer_cells]


class Report:
    """Prints each table whose title matches, and keeps the text for the manual."""

    def __init__(self, pattern: str) -> None:
        self.wants = re.compile(pattern).search
        self.text = f"On {describe_machine()}.\n"

    def add_table(self, title: str, table: str, shown: str | None = None) -> None:
        print(f"\n### {title}\n\n{table}", end="", flush=True)
        self.text += f"\n### {title}\n\n{table}" if shown is None else shown

    def add_jobs(self, title: str, jobs: Iterator[Job], shown_count: int | None = None) -> None:
        """With `shown_count`, the manual gets only so many rows, those with the lowest ratios."""
        if not self.wants(title):
            return
        rows = [job_row(job) for job in jobs]
        lowest = sorted(rows, key=lambda row: float(row[-1].lstrip(">") or "inf"))[:shown_count]
        shown = f"\n### {title}: the lowest {shown_count} of {len(rows)}\n\n{markdown_table(HEADING, 3, lowest)}"
        self.add_table(title, markdown_table(HEADING, 3, rows), shown if shown_count else None)

    def add_shaders(self, folder: Path, build: Path) -> str:
        """Returns their chart."""
        files = library.copy_valid_shaders(folder)
        timings = library.time_in_process(files)
        self.add_table("Real shaders, in process", library.shader_table(timings))
        self.add_table("Real shaders, by interface", library.interface_table(files, timings, build))
        bars = [(job, library.median_ratio(times)) for job, times in timings.items()]
        return bar_chart("How many times as fast as SPIRV-Tools sprig is, on real shaders", bars)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--shaders", type=Path, help="a folder of real .spv files to time as well")
    parser.add_argument("--match", default="", help="a regex on the tables' titles")
    parser.add_argument(
        "--write", action="store_true", help="update docs/benchmarks.md and its chart"
    )
    options = parser.parse_args()
    use_build(build := options.build.resolve())
    shaders = options.shaders and options.shaders.resolve()
    if shaders and not any(shaders.rglob("*.spv")):
        parser.error(f"there is no .spv file in {shaders}")

    if options.write and (options.match or not shaders):
        parser.error("--write needs --shaders, and all the tables")

    report = Report(options.match)
    print(report.text, end="")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        if shaders and report.wants("Real shaders"):
            chart = report.add_shaders(shaders, build)
        if report.wants(title := "Building a kernel of 100 instructions, in process"):
            report.add_table(title, library.kernel_table())
        report.add_jobs("Beside MLIR", mlir_jobs())
        report.add_jobs("Shapes", shape_jobs(), SHOWN_SHAPES)
        report.add_jobs("MLIR's passes", pass_jobs(), shown_count=1)
        report.add_jobs("Other commands", command_jobs())
        report.add_jobs("The built-in device", device_jobs())
    if options.write:
        replace_section(ROOT / "docs" / "benchmarks.md", "speed", report.text)
        (ROOT / "docs" / "benchmarks.svg").write_text(chart)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandFailure as failure:
        sys.exit(f"error: {failure}")
