#!/usr/bin/env python3
"""Compiling units apart and linking them must give what llvm-link and one compilation give.

Each seeded pair of units defines and declares the same names with random linkages. A kernel in
each unit records what it sees, and both programs run on the built-in device. Without sprig-cl or
llvm-link, the exit status is 77.
"""

import argparse
import itertools
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from compare import HERE, SKIPPED

PAIR_COUNT = 12
POINTER = "ptr addrspace(1)"
STRONG = ["", "internal"]
REPLACEABLE = ["weak", "linkonce"]
ODR = ["weak_odr", "linkonce_odr"]
DECLARED = "external"


@dataclass
class Unit:
    """`writes` run in the first phase, and each of `reads` leaves an i32 in %r."""

    number: int
    globals: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)

    def text(self) -> str:
        lines = [f"define void @write{self.number}() {{", *self.writes, "ret void }"]
        lines.append(f"define void @read{self.number}({POINTER} %out) {{")
        for index, code in enumerate(self.reads):
            code += f"\n%p = getelementptr i32, {POINTER} %out, i64 {2 * index + self.number}"
            code += f"\nstore i32 %r, {POINTER} %p"
            for name in "prt":
                code = code.replace(f"%{name}", f"%{name}{index}")
            lines.append(code)
        lines.append("ret void }")
        if self.number == 0:
            calls = [f"call void @read{n}({POINTER} %out)" for n in (0, 1)]
            lines += [
                f"declare void @write1()\ndeclare void @read1({POINTER})",
                f"define spir_kernel void @main({POINTER} %out) {{",
                "call void @write0()\ncall void @write1()",
                *calls,
                "ret void }",
            ]
        return "\n".join(['target triple = "spirv64"', *self.globals, *lines, ""])


def variable(unit: Unit, name: str, linkage: str, value: int) -> None:
    """The definition has the shape that clang gives `int name[4] = {value}`."""
    if linkage == DECLARED:
        body = "[4 x i32]"
    elif linkage == "common":
        body = f"{{ [{4 + unit.number} x i32] }} zeroinitializer"
    else:
        body = f"<{{ i32, [4 x i32] }}> <{{ i32 {value}, [4 x i32] zeroinitializer }}>"
    unit.globals.append(f"@{name} = {linkage} addrspace(1) global {body}, align 4")
    unit.globals.append(f"@{name}.at = internal addrspace(1) global {POINTER} @{name}")
    cell = f"{POINTER} getelementptr (i32, {POINTER} @{name}, i64 1)"
    unit.writes.append(f"store i32 {7 + unit.number}, {cell}")
    unit.reads.append(f"%r = load i32, {cell}")
    unit.reads.append(f"%t = load {POINTER}, {POINTER} @{name}.at\n%r = load i32, {POINTER} %t")


def function(unit: Unit, name: str, linkage: str, value: int) -> None:
    if linkage == DECLARED:
        unit.globals.append(f"declare i32 @{name}()")
    else:
        unit.globals.append(f"define {linkage} i32 @{name}() {{ ret i32 {value} }}")
    unit.reads.append(f"%r = call i32 @{name}()")


def function_alias(unit: Unit, name: str, linkage: str, value: int) -> None:
    if linkage == DECLARED:
        function(unit, name, linkage, value)
        return
    unit.globals.append(f"define internal i32 @{name}.body() {{ ret i32 {value} }}")
    unit.globals.append(f"@{name} = {linkage} alias i32 (), ptr @{name}.body")
    unit.reads.append(f"%r = call i32 @{name}()")


def variable_alias(unit: Unit, name: str, linkage: str, value: int) -> None:
    if linkage == DECLARED:
        unit.globals.append(f"@{name} = external addrspace(1) global i32")
    else:
        table = f"@{name}.table"
        unit.globals.append(
            f"{table} = internal addrspace(1) global [2 x i32] [i32 0, i32 {value}]"
        )
        second = f"getelementptr (i32, {POINTER} {table}, i64 1)"
        unit.globals.append(f"@{name} = {linkage} alias i32, {second}")
    unit.reads.append(f"%r = load i32, {POINTER} @{name}")


def flat_pointer(unit: Unit, name: str, linkage: str, value: int) -> None:
    """Only the definition shows that address space 0 holds more than the stack."""
    if linkage == DECLARED:
        unit.globals.append(f"declare ptr @{name}(ptr)")
    else:
        unit.globals.append(f"@{name}.cell = internal global i32 {value}")
        body = f"store ptr @{name}.cell, ptr %slot\nret ptr %slot"
        unit.globals.append(f"define ptr @{name}(ptr %slot) {{\n{body} }}")
    unit.reads.append(
        f"%t = alloca ptr\n%t.same = call ptr @{name}(ptr %t)\n"
        "%t.cell = load ptr, ptr %t.same\n%r = load i32, ptr %t.cell"
    )


def kernel(unit: Unit, name: str, linkage: str, value: int) -> None:
    signature = f"spir_kernel void @{name}({POINTER} %cell)"
    if linkage == DECLARED:
        unit.globals.append(f"declare {signature}")
    else:
        body = f"store i32 {value}, {POINTER} %cell\nret void"
        unit.globals.append(f"define {linkage} {signature} {{\n{body} }}")
    # LLVM's verifier forbids a call with a kernel's convention, but not this one.
    unit.reads.append(
        f"%t = getelementptr i32, {POINTER} %out, i64 127\n"
        f"call spir_func void @{name}({POINTER} %t)\n%r = load i32, {POINTER} %t"
    )


def pairs_of(linkages: list[str]) -> list[tuple[str, str]]:
    """Those that leave nothing undefined, and define nothing twice."""
    return [
        (first, second)
        for first, second in itertools.product([*linkages, DECLARED], repeat=2)
        if {first, second} not in ({DECLARED}, {DECLARED, "internal"}, {""})
    ]


Maker = Callable[[Unit, str, str, int], None]
KINDS: list[tuple[Maker, list[tuple[str, str]]]] = [
    (variable, pairs_of([*STRONG, *REPLACEABLE, *ODR, "common"])),
    (function, pairs_of([*STRONG, *REPLACEABLE, *ODR])),
    (function_alias, pairs_of([*STRONG, "weak", "weak_odr"])),
    (variable_alias, pairs_of([*STRONG, "weak", "weak_odr"])),
    (flat_pointer, [("", DECLARED), (DECLARED, "")]),
    (kernel, [("", DECLARED), (DECLARED, ""), ("weak_odr", "weak_odr"), ("weak_odr", "")]),
    (kernel, [("weak", ""), ("", "weak"), ("weak", "weak"), (DECLARED, "weak")]),
]


def generate(seed: int) -> list[Unit]:
    """Over all seeds, every kind meets every pair of linkages."""
    units = [Unit(0), Unit(1)]
    cases = [(make, pair) for make, pairs in KINDS for pair in pairs]
    random.Random(1).shuffle(cases)
    for index, (make, pair) in enumerate(cases[seed::PAIR_COUNT]):
        is_one_definition = any(linkage in ODR for linkage in pair)
        for unit, linkage in zip(units, pair, strict=True):
            value = 100 + index + (0 if is_one_definition else 100 * unit.number)
            make(unit, f"s{index}", linkage, 0 if is_one_definition and "common" in pair else value)
    return units


def agrees(seed: int, sprig: Path, llvm_link: str, folder: Path, device: str) -> bool:
    def run(*command: str | Path) -> str:
        return subprocess.check_output(command, cwd=folder, text=True)

    for name, unit in zip("ab", generate(seed), strict=True):
        (folder / f"{name}.ll").write_text(unit.text())
        run(sprig, "cl", f"{name}.ll", "-o", f"{name}.spv")
    run(sprig, "link", "a.spv", "b.spv", "-o", "apart.spv")
    run(llvm_link, "a.ll", "b.ll", "-o", "whole.bc")
    run(sprig, "cl", "whole.bc", "-o", "whole.spv")
    apart, whole = (
        run(sprig, "run", binary, "--device", device, "--entry", "main", "i32:zeros:128")
        for binary in ("apart.spv", "whole.spv")
    )
    if apart != whole:
        print(f"pair {seed} differs\n  apart: {apart}  whole: {whole}")
    return apart == whole


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    parser.add_argument("--device", default="builtin")
    options = parser.parse_args()
    programs = options.build.resolve() / "bin"
    llvm_link = shutil.which("llvm-link-22")
    if not llvm_link or not (programs / "sprig-cl").exists():
        print("skipped: this needs sprig-cl and llvm-link-22")
        return SKIPPED
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [
            agrees(seed, programs / "sprig", llvm_link, Path(folder), options.device)
            for seed in range(PAIR_COUNT)
        ]
    print(f"{sum(verdicts)} of {PAIR_COUNT} pairs agree")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
