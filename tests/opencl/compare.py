#!/usr/bin/env python3
"""Check that each kernel here computes the same from sprig's binary as from its source, on PoCL.

The binary runs both on PoCL and on the built-in device.

SPRIG_POCL names the prefix that PoCL is installed in. Without it, or without sprig-cl, the exit
status is 77. kernels.h says what a kernel is given and how it records values.
"""

import argparse
import math
import os
import random
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import runtime
from runtime import Device, Image

HERE = Path(__file__).resolve().parent
SKIPPED = 77
# These four are also in kernels.h.
ITEMS, SLOTS, SLOT_SIZE, TABLE_LENGTH = 64, 512, 256, 64
RANGES = [[5, 7], [16, 4], [8, 2]]  # The offset, the global size and the local size.
APPROXIMATE = re.compile(
    r"\b(sin|exp2|pown?|atan2|smoothstep|length|distance|normalize|sincos|lgamma_r|read_imagef)\(|PUT\(part\)"
)
ULPS = 4
HALF_INFINITY = 0x7C00


def number_tables() -> bytes:
    """One table of edge values and random ones for each type, each in a 512-byte row."""
    generator = random.Random(1)
    rows = []
    for code, width in zip("BHIQ", (8, 16, 32, 64), strict=True):
        edges = {(sign << bit) + step for sign in (1, -1) for bit in (7, 8, 15, 16, 31, 32, 63)
                 for step in (-1, 0)} | {0, 1, -1, 2, (1 << 24) + 1, (1 << 53) + 1}  # fmt: skip
        numbers = sorted({edge % (1 << width) for edge in edges})
        numbers += [generator.getrandbits(width) for _ in range(TABLE_LENGTH - len(numbers))]
        rows.append(struct.pack(f"{TABLE_LENGTH}{code}", *numbers))
    sizes = [0.0, 0.5, 1.0, 1.5, 2.5, 0.3, 127.5, 128.5, 255.5, 32767.5, 65519.9, 65535.5, 2.0**31,
             2.0**32, 2.0**63, 2.0**64, 1 + 2.0**-11, 1 + 2.0**-24, 1e-7, 1e-40, 3e38, math.inf]  # fmt: skip
    floats = [math.nan, *sizes, *(-size for size in sizes)]
    floats += [generator.uniform(-9, 9) for _ in range(TABLE_LENGTH - len(floats))]
    rows += [struct.pack(f"{TABLE_LENGTH}{code}", *floats) for code in "fd"]
    return b"".join(row.ljust(8 * TABLE_LENGTH, b"\0") for row in rows)


def images() -> list[bytes | Image]:
    """The parameters of IMAGE_KERNEL after the first three."""
    generator = random.Random(2)
    found: list[bytes | Image] = []
    for kind, channel_type, sizes in [
        (runtime.IMAGE_2D, runtime.UNORM_INT8, (8, 5, 1)),
        (runtime.IMAGE_2D, runtime.SIGNED_INT8, (8, 5, 1)),
        (runtime.IMAGE_2D, runtime.UNSIGNED_INT8, (8, 5, 1)),
        (runtime.IMAGE_1D, runtime.UNORM_INT8, (9, 1, 1)),
        (runtime.IMAGE_3D, runtime.UNORM_INT8, (8, 5, 3)),
        (runtime.IMAGE_2D_ARRAY, runtime.UNORM_INT8, (8, 5, 6)),
        (runtime.IMAGE_2D, runtime.UNORM_INT8, (8, 8, 1)),
        (runtime.IMAGE_2D, runtime.SIGNED_INT8, (8, 8, 1)),
        (runtime.IMAGE_2D, runtime.UNSIGNED_INT8, (8, 8, 1)),
    ]:
        found.append(Image(kind, channel_type, sizes, generator.randbytes(4 * math.prod(sizes))))
    return found


class BuiltinDevice:
    """Runs kernels as `Device` does, through `sprig run`."""

    def __init__(self, sprig: Path, scratch: Path) -> None:
        self.sprig, self.scratch = sprig, scratch

    def build(self, code: str | bytes, _options: str) -> Any:
        assert isinstance(code, bytes)
        (self.scratch / "builtin.spv").write_bytes(code)
        return self.scratch / "builtin.spv"

    def run(
        self, program: Any, name: str, items: list[bytes | Image], ranges: list[list[int]]
    ) -> list[bytes]:
        offset, total, local = ranges
        groups = [whole // part for whole, part in zip(total, local, strict=True)]
        command = [self.sprig, "run", program, "--device=builtin", f"--entry={name}"]
        for flag, sizes in (("global-offset", offset), ("groups", groups), ("group-size", local)):
            command.append(f"--{flag}={','.join(map(str, sizes))}")
        command.append(f"--subgroup-size={local[0]}")  # As PoCL has it.
        paths = [self.scratch / f"{index}.raw" for index in range(len(items))]
        for index, (item, path) in enumerate(zip(items, paths, strict=True)):
            path.write_bytes(item if isinstance(item, bytes) else item.data)
            prefix = ""
            if isinstance(item, Image):
                shape = "x".join(str(size) for size in reversed((4, *item.sizes)) if size > 1)
                prefix = f"{'i8' if item.channel_type == runtime.SIGNED_INT8 else 'u8'}:{shape}:"
            command += [f"{prefix}@{path}", f"--save={index}={path}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return [path.read_bytes() for path in paths]


def run_kernels(
    device: Device | BuiltinDevice, code: str | bytes, source: str
) -> dict[str, list[bytes]]:
    program = device.build(code, f"-cl-std=CL3.0 -w -I{HERE}" if isinstance(code, str) else "")
    results = {}
    for image_prefix, name in re.findall(r"(?m)^(IMAGE_)?KERNEL\((\w+)\)", source):
        items: list[bytes | Image] = [
            bytes(ITEMS * SLOTS * SLOT_SIZE),
            number_tables(),
            bytes(4096),
        ]
        results[name] = device.run(program, name, items + images() * bool(image_prefix), RANGES)
    return results


def is_allowed(statement: str, wanted: bytes, found: bytes) -> bool:
    """Whether OpenCL lets two devices differ so in the value that the statement records."""
    if "store" in statement and "half" in statement:
        halves = zip(memoryview(wanted).cast("H"), memoryview(found).cast("H"), strict=True)
        return all(a == b or min(a & 0x7FFF, b & 0x7FFF) > HALF_INFINITY for a, b in halves)
    floats = zip(memoryview(wanted).cast("I"), memoryview(found).cast("I"), strict=True)
    return bool(APPROXIMATE.search(statement)) and all(abs(a - b) <= ULPS for a, b in floats)


def compare(expected: list[bytes], actual: list[bytes], lines: list[str]) -> tuple[int, list[str]]:
    """Return how many values the kernel recorded, and the first difference at each place.

    With the source's `lines`, the results come from two devices, and may differ as OpenCL allows.
    """
    count, problems = 0, {}
    for start in range(0, len(expected[0]), SLOT_SIZE):
        wanted, found = (slots[start : start + SLOT_SIZE] for slots in (expected[0], actual[0]))
        line, size = struct.unpack_from("II", wanted, SLOT_SIZE // 2)
        count += line != 0
        item, slot = divmod(start // SLOT_SIZE, SLOTS)
        if wanted == found or slot in problems:
            continue
        middle = SLOT_SIZE // 2
        statement = lines[line - 1] if 0 < line <= len(lines) else ""
        if wanted[middle:] != found[middle:] or not is_allowed(statement, wanted, found):
            problems[slot] = (
                f"line {line}, value {slot}, item {item}: "
                f"bytes {found[:size].hex()}, not {wanted[:size].hex()}"
            )
    others = [i for i in range(1, len(expected)) if expected[i] != actual[i]]
    messages = [*problems.values(), *(f"argument {index} ends up different" for index in others)]
    return count, messages if count else ["recorded nothing"]


def compile_with_sprig(sprig: Path, path: Path, level: str, binary: Path) -> bytes:
    subprocess.run([sprig, "cl", f"-O{level}", "-DSPRIG", path, "-o", binary], check=True)
    subprocess.run(["spirv-val", binary], check=True)
    # PoCL would link a leftover builtin from its own library, and the values would prove nothing.
    text = subprocess.check_output(["spirv-dis", binary], text=True)
    if leftover := re.search(r'LinkageAttributes "(.*)" Import', text):
        sys.exit(f"{path.name} -O{level}: {leftover[1]} is still imported")
    return binary.read_bytes()


def check_file(device: Device, sprig: Path, path: Path, scratch: Path) -> bool:
    source = path.read_text()
    expected = run_kernels(device, source, source)
    passed = bool(expected)
    devices: dict[str, Device | BuiltinDevice] = {
        "PoCL": device,
        "builtin": BuiltinDevice(sprig, scratch),
    }
    for level in "02":
        binary = compile_with_sprig(sprig, path, level, scratch / "module.spv")
        for label, runner in devices.items():
            for name, actual in run_kernels(runner, binary, source).items():
                lines = [] if runner is device else source.splitlines()
                count, problems = compare(expected[name], actual, lines)
                verdict = "".join(f"\n  {problem}" for problem in problems) or "the same"
                print(
                    f"{path.name} -O{level} {name} on {label}: {count} values, {verdict}",
                    flush=True,
                )
                passed &= not problems
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(HERE.glob("*.cl")))
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    options = parser.parse_args()
    prefix = os.environ.get("SPRIG_POCL")
    if not prefix or not (options.build / "bin" / "sprig-cl").exists():
        print("skipped: this needs sprig-cl, and SPRIG_POCL set to where PoCL is installed")
        return SKIPPED
    with tempfile.TemporaryDirectory() as folder:
        device = Device(Path(prefix), Path(folder))
        sprig = options.build / "bin" / "sprig"
        verdicts = [check_file(device, sprig, path, Path(folder)) for path in options.files]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
