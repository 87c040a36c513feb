#!/usr/bin/env python3
"""Measure how time and memory grow when each shape of module gets ten times as large."""

import argparse
import contextlib
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import (
    OUTPUT,
    ROOT,
    CommandFailure,
    describe_machine,
    markdown_table,
    measure,
    medians,
    replace_section,
    use_build,
)
from shapes import SHAPES, linkable_text, many_modules_text, text_of

COMMANDS = {
    "as": f"sprig as {{}}.mlir -o {OUTPUT}",
    "dis": f"sprig dis {{}}.spv -o {OUTPUT}",
    "check": "sprig check --target-env vulkan1.1 {}.spv",
    "opt": f"sprig opt --inline --canonicalize --cse --symbol-dce {{}}.spv -o {OUTPUT}",
    "opt -O": f"sprig opt -O {{}}.spv -o {OUTPUT}",
}
MODULES = 300
MODULE_PASSES = {
    "`opt` on one file": "--inline --canonicalize --symbol-dce --spirv-update-vce",
    "`opt` with a pipeline for each function": (
        "'--pass-pipeline=builtin.module(spirv.module(spirv.func(canonicalize,cse)))'"
    ),
}
SCALES = {"small": 1, "large": 10}
# Linear growth is 10, and nears 30 once the caches overflow. Quadratic growth is 100.
MOST_GROWTH = 30


class Growth:
    """Makes the cells of the tables, and notes those that grow too fast."""

    def __init__(self) -> None:
        self.faults: list[str] = []

    def cell(self, label: str, commands: list[str]) -> str:
        small, large = medians(commands, budget=0.25)
        time = large.processor_seconds / small.processor_seconds
        memory = large.megabytes / small.megabytes
        if max(time, memory) > MOST_GROWTH or large.was_cut_off:
            self.faults.append(f"{label}: grows more than {MOST_GROWTH} times")
        return f"{large.processor_seconds * 1e3:.0f} ms ({time:.1f}, {memory:.1f})"

    def shape_row(self, shape: str) -> list[str]:
        for name, scale in SCALES.items():
            Path(f"{name}.mlir").write_text(text_of(shape, scale))
            measure(f"sprig as {name}.mlir -o {name}.spv")
        cells = (
            self.cell(f"{shape}, {name}", [command.format(size) for size in SCALES])
            for name, command in COMMANDS.items()
        )
        return [shape, f"{Path('large.mlir').stat().st_size / 1e6:.0f}", *cells]

    def module_rows(self) -> Iterator[list[str]]:
        links = []
        for name, scale in SCALES.items():
            count = MODULES * scale
            Path(f"{name}.mlir").write_text(many_modules_text(count))
            parts = [Path(f"{name}{number}.mlir") for number in range(count)]
            for number, part in enumerate(parts):
                part.write_text(linkable_text(number, count, functions=1))
            links.append(f"sprig link {' '.join(map(str, parts))} -o {OUTPUT}")
        yield ["`link`, of a file for each", self.cell("link", links)]
        for label, options in MODULE_PASSES.items():
            commands = [f"sprig opt {options} {name}.mlir -o {OUTPUT}" for name in SCALES]
            yield [label, self.cell(label, commands)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--match", default="", help="a regex on the shapes' names")
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    options = parser.parse_args()
    use_build(options.build.resolve())

    growth = Growth()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        rows = [growth.shape_row(shape) for shape in SHAPES if re.search(options.match, shape)]
        heading = ["Shape", "MB of text", *(f"`{name}`" for name in COMMANDS)]
        tables = markdown_table(heading, 1, rows)
        if re.search(options.match, "many-modules"):
            heading = [f"Job, on {MODULES * SCALES['large']:,} small modules", "Time"]
            tables += "\n" + markdown_table(heading, 1, list(growth.module_rows()))
    print(tables, *growth.faults, sep="\n")
    if options.write:
        text = f"On {describe_machine()}.\n\n{tables}"
        replace_section(ROOT / "docs" / "benchmarks.md", "scaling", text)
    return 1 if growth.faults else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandFailure as failure:
        sys.exit(f"error: {failure}")
