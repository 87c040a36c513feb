#!/usr/bin/env python3
"""Check what `sprig cl` makes of LLVM's instructions: run them on PoCL, and compare with Python.

SPRIG_POCL names the prefix that PoCL is installed in. Without it, or without sprig-cl, the exit
status is 77.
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
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from compare import HERE, SKIPPED
from runtime import Device

SLOT = 64  # The bytes for one operand or result.
ROWS = 256
OPERANDS = ["a", "b", "amount", "divisor"]


@dataclass(frozen=True)
class Shape:
    """An integer type, or a vector of them."""

    width: int
    lanes: int = 0

    def __str__(self) -> str:
        return f"<{self.lanes} x i{self.width}>" if self.lanes else f"i{self.width}"

    @property
    def bits(self) -> int:
        return self.width * max(self.lanes, 1)

    def pack(self, lanes: list[int]) -> int:
        return sum(lane % 2**self.width << index * self.width for index, lane in enumerate(lanes))


@dataclass(frozen=True)
class Lane:
    """One lane of the operands. Shifting by `amount` and dividing by `divisor` are defined."""

    width: int
    a: int
    b: int
    amount: int
    divisor: int

    def signed(self, value: int) -> int:
        return value - (value >> self.width - 1 << self.width)

    def clamp(self, value: int, is_signed: bool) -> int:
        least = -(1 << self.width - 1) if is_signed else 0
        return max(least, min(value, least + (1 << self.width) - 1))

    def quotient(self) -> int:
        a, divisor = self.signed(self.a), self.signed(self.divisor)
        return abs(a) // abs(divisor) * (-1 if (a < 0) != (divisor < 0) else 1)


@dataclass(frozen=True)
class Check:
    """Instructions that leave a value in %r, and what it must be."""

    code: str
    result: Shape
    expected: Callable[[list[Lane]], int]


Rule = Callable[[Lane], int]
ANY_WIDTH: dict[str, Rule] = {
    "add T %a, %b": lambda x: x.a + x.b,
    "sub T %a, %b": lambda x: x.a - x.b,
    "mul T %a, %b": lambda x: x.a * x.b,
    "and T %a, %b": lambda x: x.a & x.b,
    "or T %a, %b": lambda x: x.a | x.b,
    "xor T %a, %b": lambda x: x.a ^ x.b,
    "shl T %a, %amount": lambda x: x.a << x.amount,
    "lshr T %a, %amount": lambda x: x.a >> x.amount,
    "ashr T %a, %amount": lambda x: x.signed(x.a) >> x.amount,
    "select B %less, T %a, T %b": lambda x: min(x.a, x.b),
}
UP_TO_64_BITS: dict[str, Rule] = {
    "udiv T %a, %divisor": lambda x: x.a // x.divisor,
    "urem T %a, %divisor": lambda x: x.a % x.divisor,
    "call T @llvm.smin(T %a, T %b)": lambda x: min(x.signed(x.a), x.signed(x.b)),
    "call T @llvm.umax(T %a, T %b)": lambda x: max(x.a, x.b),
    "call T @llvm.abs(T %a, i1 false)": lambda x: abs(x.signed(x.a)),
    "call T @llvm.ctpop(T %a)": lambda x: x.a.bit_count(),
    "call T @llvm.ctlz(T %a, i1 false)": lambda x: x.width - x.a.bit_length(),
    "call T @llvm.cttz(T %a, i1 false)": lambda x: ((x.a & -x.a) - 1 & 2**x.width - 1).bit_count(),
    "call T @llvm.bitreverse(T %a)": lambda x: int(f"{x.a:0{x.width}b}"[::-1], 2),
    "call T @llvm.fshl(T %a, T %a, T %b)": lambda x: (
        (x.a << x.width | x.a) >> x.width - x.b % x.width
    ),
    "call T @llvm.fshl(T %a, T %b, T %b)": lambda x: (
        (x.a << x.width | x.b) >> x.width - x.b % x.width
    ),
    "call T @llvm.ushl.sat(T %a, T %amount)": lambda x: x.clamp(x.a << x.amount, False),
    "call T @llvm.sshl.sat(T %a, T %amount)": lambda x: x.clamp(x.signed(x.a) << x.amount, True),
    "call T @llvm.fshr(T %a, T %b, T %b)": lambda x: (x.a << x.width | x.b) >> x.b % x.width,
}
SIGNED_DIVISION: dict[str, Rule] = {
    "sdiv T %a, %divisor": Lane.quotient,
    "srem T %a, %divisor": lambda x: x.signed(x.a) - x.quotient() * x.signed(x.divisor),
}
EXACT = {"add": int.__add__, "sub": int.__sub__, "mul": int.__mul__}
ORDERS = {"lt": int.__lt__, "le": int.__le__, "gt": int.__gt__, "ge": int.__ge__}


def by_lanes(code: str, result: Shape, rule: Rule) -> Check:
    return Check(code, result, lambda lanes: result.pack([rule(lane) for lane in lanes]))


def on_operands(function: Callable[[int, int], int], sign: str) -> Rule:
    return lambda x: function(x.signed(x.a), x.signed(x.b)) if sign == "s" else function(x.a, x.b)


def range_checks(shape: Shape, name: str, sign: str) -> Iterator[Check]:
    exact = on_operands(EXACT[name], sign)

    def clamped(lane: Lane) -> int:
        return lane.clamp(exact(lane), sign == "s")

    if name != "mul":
        yield by_lanes(f"%r = call T @llvm.{sign}{name}.sat(T %a, T %b)", shape, clamped)
    call = f"%t = call {{T, B}} @llvm.{sign}{name}.with.overflow(T %a, T %b)\n"
    yield by_lanes(call + "%r = extractvalue {T, B} %t, 0", shape, exact)
    flags = Shape(1, shape.lanes)
    yield by_lanes(call + "%r = extractvalue {T, B} %t, 1", flags, lambda x: clamped(x) != exact(x))


def arithmetic_checks(shape: Shape) -> Iterator[Check]:
    rules = dict(ANY_WIDTH)
    if shape.width <= 64:
        rules |= UP_TO_64_BITS | (SIGNED_DIVISION if shape.width > 1 else {})
        for sign in "su":
            for name in EXACT:
                yield from range_checks(shape, name, sign)
            three_way = on_operands(lambda a, b: (a > b) - (a < b), sign)
            result = Shape(2, shape.lanes)
            yield by_lanes(f"%r = call {result} @llvm.{sign}cmp(T %a, T %b)", result, three_way)
        if shape.width % 16 == 0:
            rules["call T @llvm.bswap(T %a)"] = lambda x: int.from_bytes(
                x.a.to_bytes(x.width // 8, "big"), "little"
            )
    large = -(3**shape.width // 2**shape.width)
    constant = f"splat (i{shape.width} {large})" if shape.lanes else large
    rules[f"add T %a, {constant}"] = lambda x: x.a + large
    if not shape.lanes:
        rules[f"shl T %a, {shape.width // 3}"] = lambda x: x.a << x.width // 3
        rules[f"ashr T %a, {shape.width * 2 // 3}"] = lambda x: x.signed(x.a) >> x.width * 2 // 3
    for code, rule in rules.items():
        yield by_lanes(f"%r = {code}", shape, rule)


def comparison_checks(shape: Shape) -> Iterator[Check]:
    flags = Shape(1, shape.lanes)
    yield by_lanes("%r = icmp eq T %a, %b", flags, lambda x: x.a == x.b)
    yield by_lanes("%r = icmp ne T %a, %b", flags, lambda x: x.a != x.b)
    for sign in "su":
        for name, order in ORDERS.items():
            yield by_lanes(f"%r = icmp {sign}{name} T %a, %b", flags, on_operands(order, sign))


def cast_checks(shape: Shape) -> Iterator[Check]:
    for width in (1, 7, 32, 40, 64, 70):
        result = Shape(width, shape.lanes)
        if width < shape.width:
            yield by_lanes(f"%r = trunc T %a to {result}", result, lambda x: x.a)
        elif width > shape.width and result.bits <= 8 * SLOT:
            yield by_lanes(f"%r = zext T %a to {result}", result, lambda x: x.a)
            yield by_lanes(f"%r = sext T %a to {result}", result, lambda x: x.signed(x.a))
    if shape.width <= 53:
        real = f"<{shape.lanes} x double>" if shape.lanes else "double"
        for sign in "su":
            code = f"%t = {sign}itofp T %a to {real}\n%r = fpto{sign}i {real} %t to T"
            yield by_lanes(code, shape, lambda x: x.a)
    whole = Shape(shape.bits)
    yield Check(f"%r = bitcast T %a to {whole}", whole, lambda xs: shape.pack([x.a for x in xs]))


def vector_checks(shape: Shape) -> Iterator[Check]:
    count, lane = shape.lanes, Shape(shape.width)

    def moved(xs: list[Lane]) -> int:
        chosen = shape.pack([x.a for x in xs]) % 256 % count
        return shape.pack([x.b if index == chosen else x.a for index, x in enumerate(xs)])

    code = f"%t = load i8, ptr addrspace(1) %in\n%u = urem i8 %t, {count}\n"
    code += f"%v = extractelement T %b, i8 %u\n%r = insertelement T %a, {lane} %v, i8 %u"
    yield Check(code, shape, moved)
    code = f"%r = shufflevector T %a, T %b, <2 x i32> <i32 {2 * count - 1}, i32 0>"
    pair = Shape(shape.width, 2)
    yield Check(code, pair, lambda xs: pair.pack([xs[-1].b, xs[0].a]))
    if shape.width <= 64:
        code = f"%r = call {lane} @llvm.vector.reduce.add(T %a)"
        yield Check(code, lane, lambda xs: lane.pack([sum(x.a for x in xs)]))


def as_float(bits: int) -> float:
    return float(struct.unpack("f", struct.pack("I", bits))[0])


def float_class(bits: int) -> int:
    """The number of the bit that stands for a float's class in llvm.is.fpclass."""
    size = abs(as_float(bits))
    if math.isnan(size):
        return bits >> 22 & 1
    rank = (size > 0) + (size >= 2**-126) + math.isinf(size)
    return 5 - rank if bits >> 31 else 6 + rank


def float_checks(shape: Shape) -> Iterator[Check]:
    """The operands are the bits of floats."""
    start = "%t = bitcast T %a to float\n%u = bitcast T %b to float\n"

    def in_classes(mask: int) -> Check:
        code = f"%r = call i1 @llvm.is.fpclass(float %t, i32 {mask})"
        return by_lanes(start + code, Shape(1), lambda x: mask >> float_class(x.a) & 1)

    def saturated(sign: str, width: int) -> Check:
        def rule(x: Lane) -> int:
            value = 0 if math.isnan(as_float(x.a)) else int(max(-1e20, min(as_float(x.a), 1e20)))
            return Lane(width, 0, 0, 0, 1).clamp(value, sign == "s")

        code = f"%r = call i{width} @llvm.fpto{sign}i.sat(float %t)"
        return by_lanes(start + code, Shape(width), rule)

    def extremum(name: str, choose: Callable[..., int]) -> Check:
        def rule(x: Lane) -> int:
            numbers = [bits for bits in (x.a, x.b) if not math.isnan(as_float(bits))]
            is_nan = len(numbers) < (1 if name.endswith("num") else 2)
            if name in ("minnum", "maxnum"):  # The first class is that of signaling NaNs.
                is_nan |= 0 in (float_class(x.a), float_class(x.b))
            return -1 if is_nan else choose(numbers, key=lambda n: (as_float(n), -(n >> 31)))

        code = f"%v = call float @llvm.{name}(float %t, float %u)\n%s = fcmp uno float %v, 0.0\n"
        code += "%q = bitcast float %v to T\n%r = select i1 %s, T -1, T %q"
        return by_lanes(start + code, shape, rule)

    yield from (in_classes(mask) for mask in [0b1001100100, *(1 << bit for bit in range(10))])
    yield from (saturated(sign, width) for sign in "su" for width in (5, 16))
    yield from (extremum(f"min{kind}", min) for kind in ("imum", "num", "imumnum"))
    yield from (extremum(f"max{kind}", max) for kind in ("imum", "num", "imumnum"))
    code = "%v = call float @llvm.canonicalize(float %t)\n%r = bitcast float %v to T"
    yield by_lanes(start + code, shape, lambda x: x.a | math.isnan(as_float(x.a)) << 22)


def atomic_checks(shape: Shape) -> Iterator[Check]:
    rules: dict[str, Rule] = {
        "nand": lambda x: ~(x.a & x.b),
        "uinc_wrap": lambda x: 0 if x.a >= x.b else x.a + 1,
        "udec_wrap": lambda x: x.b if x.a == 0 or x.a > x.b else x.a - 1,
        "usub_cond": lambda x: x.a - x.b if x.a >= x.b else x.a,
        "usub_sat": lambda x: max(x.a - x.b, 0),
    }
    cell = "ptr addrspace(1) %a.at"
    for name, rule in rules.items():
        code = (
            f"%t = atomicrmw {name} {cell}, T %b monotonic\n%r = load T, {cell}\nstore T %t, {cell}"
        )
        yield by_lanes(code, shape, rule)


def checks_of(shape: Shape) -> list[Check]:
    checks = [*arithmetic_checks(shape), *comparison_checks(shape), *cast_checks(shape)]
    if shape.lanes:
        checks += vector_checks(shape)
    if shape == Shape(32):
        checks += [*float_checks(shape), *atomic_checks(shape)]
    return checks


def kernel_text(shape: Shape, checks: list[Check]) -> str:
    lines = [
        "%row = call spir_func i64 @_Z13get_global_idj(i32 0)",
        f"%in = getelementptr [{4 * SLOT} x i8], ptr addrspace(1) %inputs, i64 %row",
        f"%out = getelementptr [{len(checks) * SLOT} x i8], ptr addrspace(1) %outputs, i64 %row",
    ]
    for index, name in enumerate(OPERANDS):
        lines.append(f"%{name}.at = getelementptr i8, ptr addrspace(1) %in, i64 {index * SLOT}")
        lines.append(f"%{name} = load T, ptr addrspace(1) %{name}.at, align {SLOT}")
    lines.append("%less = icmp ult T %a, %b")
    for index, check in enumerate(checks):
        code = f"{check.code}\n%w = getelementptr i8, ptr addrspace(1) %out, i64 {index * SLOT}"
        code += f"\nstore {check.result} %r, ptr addrspace(1) %w, align {SLOT}"
        lines.append(re.sub(r"%([q-w])\b", rf"%\1.{index}", code))
    body = re.sub(
        r"\bB\b", str(Shape(1, shape.lanes)), re.sub(r"\bT\b", str(shape), "\n".join(lines))
    )
    return (
        'target triple = "spirv64"\n'
        "declare spir_func i64 @_Z13get_global_idj(i32)\n"
        "define spir_kernel void @test(ptr addrspace(1) %outputs, ptr addrspace(1) %inputs) {\n"
        f"{body}\nret void\n}}\n"
    )


def random_lane(width: int, generator: random.Random) -> Lane:
    edges: list[int] = [0, 1, -1, 2 ** (width - 1), 2 ** (width - 1) - 1, 2**64 - 1, 2**64]
    edges += [0x7F800000, 0xFF800000, 0x7F800001, 0xC1880000] * (width == 32)  # As floats.

    def number() -> int:
        anything = generator.getrandbits(generator.randint(1, width))
        return generator.choice([generator.choice(edges), anything, -anything]) % (1 << width)

    divisor = number()
    divisor = divisor if 0 < divisor < 2**width - 1 else 1
    return Lane(width, number(), number(), generator.randrange(width), divisor)


def check_shape(device: Device, sprig: Path, shape: Shape, binary: Path) -> bool:
    checks = checks_of(shape)
    subprocess.run(
        [sprig, "cl", "-", "-o", binary], input=kernel_text(shape, checks).encode(), check=True
    )
    subprocess.run(["spirv-val", binary], check=True)
    generator = random.Random(1)
    rows = [
        [random_lane(shape.width, generator) for _ in range(max(shape.lanes, 1))]
        for _ in range(ROWS)
    ]
    inputs = b"".join(
        shape.pack([getattr(lane, name) for lane in row]).to_bytes(SLOT, "little")
        for row in rows
        for name in OPERANDS
    )
    program = device.build(binary.read_bytes(), "")
    untouched = b"\xaa" * (ROWS * len(checks) * SLOT)
    outputs = device.run(program, "test", [untouched, inputs], [[0], [ROWS], [1]])[0]
    problems = {}
    for place in range(ROWS * len(checks)):
        row, check = rows[place // len(checks)], checks[place % len(checks)]
        slot, size = outputs[place * SLOT : (place + 1) * SLOT], (check.result.bits + 7) // 8
        found = int.from_bytes(slot, "little") % 2**check.result.bits
        if found != check.expected(row) or slot[size:] != untouched[size:SLOT]:
            problems[check.code] = f"{row} gave {slot.hex()}, not {check.expected(row):#x}"
    print(f"{shape}: {len(checks) - len(problems)} of {len(checks)} operations are right")
    for code, problem in problems.items():
        print(f"  {code!r}: {problem}")
    return not problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build")
    programs = parser.parse_args().build / "bin"
    prefix = os.environ.get("SPRIG_POCL")
    if not prefix or not (programs / "sprig-cl").exists():
        print("skipped: this needs sprig-cl, and SPRIG_POCL set to where PoCL is installed")
        return SKIPPED
    shapes = [Shape(width) for width in (1, 3, 24, 32, 33, 48, 64, 65, 128, 200)]
    shapes += [Shape(1, 4), Shape(5, 3), Shape(16, 5), Shape(32, 1), Shape(32, 4), Shape(65, 2)]
    with tempfile.TemporaryDirectory() as folder:
        device = Device(Path(prefix), Path(folder))
        binary = Path(folder, "module.spv")
        verdicts = [check_shape(device, programs / "sprig", shape, binary) for shape in shapes]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
