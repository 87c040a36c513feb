#!/usr/bin/env python3
"""Measure how time and memory grow when each shape of module gets ten times as large."""

import argparse
import contextlib
import re
import sys
import tempfile
from pathlib import Path

from measure import (
    OUTPUT,
    ROOT,
    CommandFailure,
    describe_machine,
    fastest,
    markdown_table,
    measure,
    replace_section,
    use_build,
)
from shapes import SHAPES, text_of

COMMANDS = {
    "as": f"sprig as {{}}.mlir -o {OUTPUT}",
    "dis": f"sprig dis {{}}.spv -o {OUTPUT}",
    "check": "sprig check --target-env vulkan1.1 {}.spv",
    "opt": f"sprig opt --inline --canonicalize --cse --symbol-dce {{}}.spv -o {OUTPUT}",
}
SCALES = {"small": 1, "large": 10}
# Linear growth is 10, and up to twice that once the caches overflow. Quadratic growth is 100.
MOST_GROWTH = 30


def shape_row(shape: str) -> tuple[list[str], bool]:
    for name, scale in SCALES.items():
        Path(f"{name}.mlir").write_text(text_of(shape, scale))
        measure(f"sprig as {name}.mlir -o {name}.spv")
    row = [shape, f"{Path('large.mlir').stat().st_size / 1e6:.0f}"]
    is_linear = True
    for command in COMMANDS.values():
        small, large = fastest([command.format(name) for name in SCALES], budget=0.25)
        time = large.processor_seconds / small.processor_seconds
        memory = large.megabytes / small.megabytes
        is_linear &= max(time, memory) <= MOST_GROWTH and not large.was_cut_off
        row.append(f"{large.processor_seconds * 1e3:.0f} ms ({time:.1f}, {memory:.1f})")
    return row, is_linear


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--match", default="", help="a regex on the shapes' names")
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    options = parser.parse_args()
    use_build(options.build.resolve())

    rows, faults = [], []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for shape in filter(re.compile(options.match).search, SHAPES):
            try:
                row, is_linear = shape_row(shape)
            except CommandFailure as failure:
                faults.append(f"{shape}: {failure}")
                continue
            rows.append(row)
            faults += [] if is_linear else [f"{shape}: grows more than {MOST_GROWTH} times"]
    table = markdown_table(["Shape", "MB of text", *(f"`{name}`" for name in COMMANDS)], 1, rows)
    print(table, *faults, sep="\n")
    if options.write:
        text = f"On {describe_machine()}.\n\n{table}"
        replace_section(ROOT / "docs" / "benchmarks.md", "scaling", text)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
