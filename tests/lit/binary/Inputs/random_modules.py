"""Take seeded random modules through every form. `--print` shows their assembly instead."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from random_flow import Body
from round_trip import MismatchError, round_trip

NAMES = [
    "x",
    "x",
    "x_1",
    "",
    "0",
    "7up",
    "a b",
    "a.b",
    "anon.1",
    "arg0",
    "bb1",
    "cst",
    "c1_i32",
    "i32",
]
NAMES += [
    "main",
    "f(i1;vf3;",
    "größe",
    'say \\"hi\\"',
    "back\\\\slash",
    "two\nlines",
    "%",
    "$",
    "-",
]
DECORATIONS = ["RelaxedPrecision", 'UserSemantic "A"', 'UserSemantic "B c"']
# By width, the bits of the exponent.
FLOATS = {16: 5, 32: 8, 64: 11}
HEADER = """; Version: 1.4
OpCapability Shader OpCapability Linkage OpCapability Int8 OpCapability Int16 OpCapability Int64
OpCapability Float16 OpCapability Float64 OpMemoryModel Logical GLSL450 %file = OpString "a.comp"
"""


@dataclass
class Type:
    id: str
    width: int = 0
    kind: str = ""
    parts: list["Type"] = field(default_factory=list)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.count = 0
        self.names: list[str] = []
        self.decorations: list[str] = []
        self.globals = ["%bool = OpTypeBool", "%uint = OpTypeInt 32 0", "%long = OpTypeInt 64 1"]
        self.globals += ["%one = OpConstant %uint 1", "%wide = OpConstant %long -9"]
        self.globals.append("%signature = OpTypeFunction %uint %uint")
        self.unique = {line.split(" = ")[1]: line.split(" = ")[0] for line in self.globals}
        self.functions: list[str] = []

    def name(self, instruction: str) -> None:
        if self.random.random() < 0.3:
            self.names.append(f'{instruction} "{self.random.choice(NAMES)}"')

    def fresh(self) -> str:
        self.count += 1
        self.name(f"OpName %{self.count}")
        return f"%{self.count}"

    def decorate(self, instruction: str, target: str) -> None:
        for decoration in self.random.sample(DECORATIONS, self.random.choice([0, 0, 1, 3])):
            suffix = "String" if '"' in decoration else ""
            self.decorations.append(f"{instruction}{suffix} {target} {decoration}")

    def declare(self, text: str, is_unique: bool = True) -> str:
        if not is_unique or text not in self.unique:
            self.unique[text] = self.fresh()
            self.globals.append(f"{self.unique[text]} = {text}")
        return self.unique[text]

    def scalar(self, kinds: str = "busf") -> Type:
        kind = self.random.choice(kinds)
        width = self.random.choice([*FLOATS] if kind == "f" else [8, 16, 32, 64])
        text = {"b": "Bool", "f": f"Float {width}"}.get(kind, f"Int {width} {int(kind == 's')}")
        return Type(self.declare(f"OpType{text}"), width, kind)

    def repeated(self, opcode: str, part: Type) -> Type:
        count = self.random.randint(2, 4)
        return Type(self.declare(f"{opcode} {part.id} {count}"), parts=[part] * count)

    def array(self, depth: int) -> Type:
        part, count = self.type(depth), self.random.randint(1, 3)
        length = self.declare(f"OpConstant {self.scalar('uuus').id} {count}")
        return Type(self.declare(f"OpTypeArray {part.id} {length}", False), parts=[part] * count)

    def struct(self, depth: int) -> Type:
        parts = [self.type(depth) for _ in range(self.random.randint(0, 3))]
        struct = self.declare(" ".join(["OpTypeStruct", *(part.id for part in parts)]), False)
        for member in range(len(parts)):
            self.name(f"OpMemberName {struct} {member}")
            self.decorate("OpMemberDecorate", f"{struct} {member}")
        return Type(struct, parts=parts)

    def type(self, depth: int = 2) -> Type:
        makers: list[Callable[[], Type]] = [
            self.scalar,
            lambda: self.repeated("OpTypeVector", self.scalar()),
            lambda: self.repeated("OpTypeMatrix", self.repeated("OpTypeVector", self.scalar("f"))),
            lambda: self.array(depth - 1),
            lambda: self.struct(depth - 1),
        ]
        return self.random.choice(makers if depth else makers[:3])()

    def literal(self, scalar: Type) -> str:
        """As raw words, so that NaN payloads and subnormal numbers get in."""
        top = 1 << (scalar.width - 1)
        infinity = top - (top >> FLOATS.get(scalar.width, 1))
        edges = [0, 1, top, top - 1, 2 * top - 1, infinity, infinity + 1]
        bits = self.random.choice([self.random.choice(edges), self.random.randrange(2 * top)])
        bits -= 2 * top if scalar.kind == "s" and bits >= top else 0
        return " ".join(f"!{(bits >> shift) % 2**32}" for shift in range(0, scalar.width, 32))

    def constant(self, wanted: Type, prefix: str = "OpConstant") -> str:
        if self.random.random() < 0.15:
            return self.declare(f"{self.random.choice(['OpConstantNull', 'OpUndef'])} {wanted.id}")
        if wanted.kind == "b":
            text = f"{prefix}{self.random.choice([True, False])} {wanted.id}"
        elif wanted.kind:
            text = f"{prefix} {wanted.id} {self.literal(wanted)}"
        else:
            prefixes = self.random.choices([prefix, "OpConstant"], k=len(wanted.parts))
            parts = " ".join(map(self.constant, wanted.parts, prefixes))
            text = f"{prefix}Composite {wanted.id} {parts}"
        result = self.declare(text, prefix == "OpConstant")
        if wanted.kind and prefix != "OpConstant":
            self.decorations.append(f"OpDecorate {result} SpecId {result[1:]}")
        return result

    def filler(self) -> str:
        """An instruction that uses a random type, or a change of the source line."""
        choice = self.random.randrange(8)
        if choice > 2:
            line = f"OpLine %file {self.random.randrange(99)} {self.random.randrange(3)}"
            return {3: line, 4: "OpNoLine"}.get(choice, "")
        chosen = self.type()
        value = self.constant(chosen, "OpSpecConstant" if choice == 0 else "OpConstant")
        if choice < 2:
            return f"{self.fresh()} = OpCopyObject {chosen.id} {value}"
        pointer = self.declare(f"OpTypePointer Private {chosen.id}")
        initializer = "" if value == self.unique.get(f"OpUndef {chosen.id}") else value
        variable = self.declare(f"OpVariable {pointer} Private {initializer}", False)
        self.decorate("OpDecorate", variable)
        return f"{self.fresh()} = OpLoad {chosen.id} {variable}"

    def function(self) -> None:
        function, parameter = self.fresh(), self.fresh()
        self.decorate("OpDecorate", parameter)
        self.functions += [
            f"{function} = OpFunction %uint {self.random.choice(['None', 'Inline|Pure'])} %signature",
            f"{parameter} = OpFunctionParameter %uint",
        ]
        for block in Body(self.random, self.fresh, self.filler, parameter).blocks:
            self.functions += block.assembly()
            for phi in block.phis.values():
                self.decorations += [f"OpDecorate {phi} RelaxedPrecision"] * (
                    self.random.random() < 0.1
                )
        self.functions.append("OpNoLine OpFunctionEnd")

    def module(self) -> str:
        for _ in range(4):
            self.function()
        lines = [*self.decorations, *self.globals, *self.functions]
        defined = {word for line in lines for word in line.split()[:1]}
        names = [name for name in self.names if name.split()[1] in defined]
        return "\n".join([HEADER, *names, *lines])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--print", action="store_true")
    options = parser.parse_args()
    status = 0
    for seed in range(options.first, options.first + options.count):
        assembly = Generator(seed).module()
        if options.print:
            print(assembly)
            continue
        try:
            round_trip(assembly)
        except MismatchError as error:
            print(f"seed {seed}: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
