#!/usr/bin/env python3
"""Time sprig beside MLIR, SPIRV-Tools and llc, in one run. docs/benchmarks.md has the method."""

import argparse
import contextlib
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from chart import bar_chart
from measure import (
    OUTPUT,
    ROOT,
    CommandFailure,
    Cost,
    describe_machine,
    fastest,
    markdown_table,
    measure,
    replace_section,
    use_build,
)
from shapes import SHAPES, linkable_text, opencl_text, text_of

SIZES = {"small": 0, "medium": 1, "large": 10}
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
    "validate": ("spv", "sprig check", "spirv-val"),
    "binary to binary": ("spv", "sprig opt", "spirv-opt --skip-validation"),
    "disassemble": ("spv", "sprig dis", "spirv-dis --raw-id"),
    "describe": ("spv", "sprig info", "spirv-dis --raw-id"),
    "draw control flow": ("spv", "sprig info --cfg", "spirv-cfg"),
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
MANY_FILES = 50
MOST_SHADERS = 600
RUN_NUMBERS = 50_000
HEADING = ["Job", "Input", "Peer", "sprig ms", "MB/s", "Peak MB", "Peer ms", "Peer MB", "Ratio"]


@dataclass
class Job:
    name: str
    input: str
    ours: str
    theirs: str
    files: list[str]

    @property
    def peer(self) -> str:
        return self.theirs.partition(" ")[0]


def with_output(command: str, output: str = OUTPUT) -> str:
    return command if re.match("sprig check|spirv-val", command) else f"{command} -o {output}"


def drop_in(command: str) -> str:
    return command.replace("mlir-", "sprig-", 1)


def file_job(name: str, label: str, file: str, ours: str, theirs: str) -> Job:
    return Job(name, label, with_output(f"{ours} {file}"), with_output(f"{theirs} {file}"), [file])


def conversion(name: str, stem: str) -> Job:
    suffix, ours, theirs = CONVERSIONS[name]
    return file_job(name, stem, f"{stem}.{suffix}", ours, theirs)


def make_module(stem: str, text: str) -> None:
    Path(f"{stem}.mlir").write_text(text)
    measure(f"sprig as {stem}.mlir -o {stem}.spv")


def command_jobs() -> Iterator[Job]:
    for size, scale in SIZES.items():
        make_module(size, text_of("many-functions", scale))
        yield from (conversion(name, size) for name in CONVERSIONS)
        measure(f"spirv-dis --raw-id {size}.spv -o {size}.spvasm")
        job = conversion("text to binary", size)
        job.name, job.theirs = "assemble", f"spirv-as --target-env spv1.3 {size}.spvasm -o {OUTPUT}"
        yield job
    yield file_job(
        "text to binary, drop-in", "medium", "medium.mlir", drop_in(TO_BINARY), TO_BINARY
    )
    yield file_job("binary to text, drop-in", "medium", "medium.spv", drop_in(TO_TEXT), TO_TEXT)
    ours, theirs = "sprig-opt --mlir-print-debuginfo", "mlir-opt --mlir-print-debuginfo"
    measure(f"{ours} medium.mlir -o located.mlir")
    yield file_job("parse and print, with locations", "medium", "located.mlir", ours, theirs)


def many_file_jobs() -> Iterator[Job]:
    """sprig takes all the files in one process, and a peer needs a process for each."""
    stems = [f"file{number}" for number in range(MANY_FILES)]
    for number, stem in enumerate(stems):
        make_module(stem, linkable_text(number, len(stems), functions=10))
    Path("outputs").mkdir()
    for name in ("text to binary", "binary to text", "validate"):
        suffix, ours, _ = CONVERSIONS[name]
        files = [f"{stem}.{suffix}" for stem in stems]
        ours = f"{with_output(ours, 'outputs/')} {' '.join(files)}"
        theirs = "\n".join(conversion(name, stem).theirs for stem in stems)
        yield Job(name, f"{len(files)} files", ours, theirs, files)
        yield Job(f"{name}, `-j`", f"{len(files)} files", f"{ours} -j", theirs, files)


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
    measure("sprig as passes.mlir -o passes.spv")
    theirs = "spirv-opt --skip-validation --strip-debug"
    yield file_job("strip-debug", "medium", "passes.spv", "sprig opt --strip-debug", theirs)


def program_jobs() -> Iterator[Job]:
    parts = [f"part{number}" for number in range(20)]
    for number, part in enumerate(parts):
        make_module(part, linkable_text(number, len(parts), functions=10))
    files = [f"{part}.spv" for part in parts]
    listed = f"{' '.join(files)} -o {OUTPUT}"
    yield Job("link", "20 modules", f"sprig link {listed}", f"spirv-link {listed}", files)

    if shutil.which("sprig-cl") and shutil.which("clang-22"):
        for size, count in (("small", 1), ("medium", 300)):
            Path(f"{size}.cl").write_text(opencl_text(count))
            measure(f"clang-22 -target spir64 -O1 -c -emit-llvm {size}.cl -o {size}.bc")
            theirs = "llc -O0 -mtriple=spirv64 -filetype=obj"
            yield file_job("LLVM IR to binary", size, f"{size}.bc", "sprig cl", theirs)

    if succeeding_output("sprig run --list-devices"):
        kernel = str(ROOT / "examples" / "scale.mlir")
        Path("numbers.raw").write_bytes(bytes(4 * RUN_NUMBERS))
        ours = f"sprig run {kernel} --groups {RUN_NUMBERS} @numbers.raw --save 0={OUTPUT}"
        yield Job("run a kernel", f"{RUN_NUMBERS:,} numbers", ours, "", ["numbers.raw"])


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
        files = ["kernels.spv"]
        yield Job(name, "checks", ours, f"{theirs} --data-races --uninitialized", files)
        yield Job(name, "no checks", f"{ours} --no-checks", theirs, files)


def succeeding_output(command: str) -> bytes:
    result = subprocess.run(["sh", "-c", command], capture_output=True)
    return b"" if result.returncode else result.stdout


def shader_jobs(folder: Path) -> Iterator[Job]:
    found = sorted(folder.rglob("*.spv"))
    found = found[:: max(1, -(-len(found) // MOST_SHADERS))]
    copies = [shutil.copy(path, f"shader{number}.spv") for number, path in enumerate(found)]
    flag = "--scalar-block-layout"
    with ThreadPoolExecutor() as pool:
        verdicts = pool.map(succeeding_output, (f"spirv-val {flag} {f} && echo" for f in copies))
        files = [file for file, is_valid in zip(copies, verdicts, strict=True) if is_valid]
        importing = (f"{TO_TEXT} {file} | mlir-opt --no-implicit-module" for file in files)
        texts = [text for text in pool.map(succeeding_output, importing) if text]
    label, listed = f"{len(files)} files", " ".join(files)
    Path("texts").mkdir()
    for name, ours, theirs in (
        ("validate", f"sprig check {flag}", f"spirv-val {flag}"),
        ("validate, `-j`", f"sprig check -j {flag}", f"spirv-val {flag}"),
        ("disassemble", "sprig dis -o texts/", f"spirv-dis -o {OUTPUT}"),
    ):
        yield Job(name, label, f"{ours} {listed}", "\n".join(f"{theirs} {f}" for f in files), files)
    # A struct's identifier is global to the file, so each module needs its own.
    texts = [re.sub(rb"struct<(?=\w)", b"struct<m%d_" % n, text) for n, text in enumerate(texts)]
    # The wrappers keep the names apart. No module is there twice, which would flatter sprig.
    Path("shaders.mlir").write_bytes(b"".join(b"module {\n" + text + b"}\n" for text in texts))
    job = conversion("parse and print", "shaders")
    job.input = f"{len(texts)} modules in one file"
    yield job


def cost_cells(cost: Cost) -> list[str]:
    milliseconds = cost.seconds * 1e3
    digits = 1 if milliseconds < 100 else 0
    return [f"{'>' * cost.was_cut_off}{milliseconds:.{digits}f}", f"{cost.megabytes:.0f}"]


class Report:
    def __init__(self, pattern: str) -> None:
        self.pattern = re.compile(pattern)
        self.text = f"On {describe_machine()}.\n"
        self.bars: list[tuple[str, float]] = []
        self.faults: list[str] = []

    def compare(self, job: Job) -> tuple[Cost, list[str]]:
        """sprig's cost, and the cells for the peer's."""
        peer_cells = ["", "", ""]
        if job.theirs:
            try:
                budget = 1.5 if job.input == "large" else 0.5
                ours, theirs = fastest([job.ours, job.theirs], budget)
                ratio = theirs.seconds / ours.seconds
                if job.input == "large":
                    self.bars.append((f"{job.name}, beside {job.peer}", ratio))
                return ours, [*cost_cells(theirs), f"{'>' * theirs.was_cut_off}{ratio:.1f}"]
            except CommandFailure as failure:
                print(f"note: {failure}", file=sys.stderr)
                peer_cells[0] = "fails" if shutil.which(job.peer) else "missing"
        return fastest([job.ours], budget=0.5)[0], peer_cells

    def row(self, job: Job) -> list[str]:
        measure(job.ours)  # So that a failure of sprig's is not taken for the peer's.
        ours, peer_cells = self.compare(job)
        throughput = sum(Path(file).stat().st_size for file in job.files) / 1e6 / ours.seconds
        time, peak = cost_cells(ours)
        peer = f"`{job.peer}`" if job.peer else "none"
        return [job.name, job.input, peer, time, f"{throughput:.0f}", peak, *peer_cells]

    def add_table(self, title: str, table: str) -> None:
        print(f"\n### {title}\n\n{table}", end="", flush=True)
        self.text += f"\n### {title}\n\n{table}"

    def add_jobs(self, title: str, jobs: Iterator[Job]) -> None:
        if not self.pattern.search(title):
            return
        rows = []
        for job in jobs:
            try:
                rows.append(self.row(job))
            except CommandFailure as failure:
                self.faults.append(str(failure))
        self.add_table(title, markdown_table(HEADING, 3, rows))

    def add_library(self) -> None:
        if not self.pattern.search("Library") or not shutil.which("in_process"):
            return
        printed = subprocess.check_output(["in_process"], text=True)
        lines = [line.split("\t") for line in printed.splitlines()]
        rows = [
            [job, ours, theirs, f"{float(theirs) / float(ours):.1f}"] for job, ours, theirs in lines
        ]
        heading = ["Job, on a kernel of 100 instructions", "sprig µs", "SPIRV-Tools µs", "Ratio"]
        self.add_table("Library", markdown_table(heading, 1, rows))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--shaders", type=Path, help="a folder of real .spv files to time as well")
    parser.add_argument("--match", default="", help="a regex on the tables' titles")
    parser.add_argument(
        "--write", action="store_true", help="update docs/benchmarks.md and its chart"
    )
    options = parser.parse_args()
    use_build(options.build.resolve())
    shaders = options.shaders and options.shaders.resolve()
    if shaders and not any(shaders.rglob("*.spv")):
        parser.error(f"there is no .spv file in {shaders}")

    report = Report(options.match)
    print(report.text, end="")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        report.add_jobs("Commands", command_jobs())
        report.add_jobs("Many files", many_file_jobs())
        report.add_jobs("Shapes", shape_jobs())
        report.add_jobs("Passes", pass_jobs())
        report.add_jobs("Linking, OpenCL and running", program_jobs())
        report.add_jobs("The built-in device", device_jobs())
        if shaders:
            report.add_jobs("Real shaders", shader_jobs(shaders))
        report.add_library()
    if report.faults:
        raise CommandFailure("\n".join(report.faults))
    if options.write:
        replace_section(ROOT / "docs" / "benchmarks.md", "speed", report.text)
    if options.write and report.bars:
        title = "How many times as fast as its peer sprig is, on the large module"
        (ROOT / "docs" / "benchmarks.svg").write_text(bar_chart(title, report.bars))
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandFailure as failure:
        sys.exit(f"error: {failure}")
