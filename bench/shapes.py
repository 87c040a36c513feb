#!/usr/bin/env python3
"""Print a valid module of some shape and size, in text that MLIR reads too."""

import argparse
import random
from collections.abc import Callable, Iterable, Iterator
from itertools import count

Lines = Iterator[str]

BUFFER = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<vector<4xf32>, stride=16> [0]), Block>, StorageBuffer>"
VECTOR = "vector<4xf32>"
SLOT = f"!spirv.ptr<{VECTOR}, StorageBuffer>"


class Body:
    """Statements like a filter's: each reads recent values, and most of them count in the end."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.names = (f"%{number}" for number in count())
        self.lines: list[str] = []
        self.index = "%index"
        self.colours = [self.load()]

    def value(self, text: str) -> str:
        name = next(self.names)
        self.lines.append(f"{name} = spirv.{text}")
        return name

    def colour(self) -> str:
        return self.random.choice(self.colours[-6:])

    def slot(self) -> str:
        pixels = self.value(f"mlir.addressof @pixels : {BUFFER}")
        member = self.value("Constant 0 : i32")
        return self.value(
            f"AccessChain {pixels}[{member}, {self.index}] : {BUFFER}, i32, i32 -> {SLOT}"
        )

    def load(self) -> str:
        return self.value(f'Load "StorageBuffer" {self.slot()} : {VECTOR}')

    def store(self) -> None:
        self.lines.append(
            f'spirv.Store "StorageBuffer" {self.slot()}, {self.colours[-1]} : {VECTOR}'
        )

    def step(self) -> None:
        amount = self.value(f"Constant {self.random.randrange(64)} : i32")
        name = self.random.choice(["IAdd", "IAdd", "IMul", "BitwiseXor", "GL.UMin"])
        self.index = self.value(f"{name} {self.index}, {amount} : i32")
        self.colours.append(self.load())

    def blend(self) -> None:
        name = self.random.choice(["FAdd", "FSub", "FMul", "GL.FMin", "GL.FMax"])
        self.colours.append(self.value(f"{name} {self.colours[-1]}, {self.colour()} : {VECTOR}"))

    def weigh(self) -> None:
        lane = self.value(
            f"CompositeExtract {self.colour()}[{self.random.randrange(4)} : i32] : {VECTOR}"
        )
        weight = self.value(f"Constant {self.random.random():.4f} : f32")
        factor = self.value(f"FMul {lane}, {weight} : f32")
        self.colours.append(
            self.value(
                f"VectorTimesScalar {self.colours[-1]}, {factor} : ({VECTOR}, f32) -> {VECTOR}"
            )
        )

    def nested(self, statements: int) -> None:
        index, colours = self.index, self.colours[-6:]
        self.straight(statements)
        self.index, self.colours = index, colours

    def straight(self, statements: int) -> None:
        for _ in range(statements):
            self.random.choice([self.step, self.blend, self.blend, self.blend, self.weigh])()
        self.store()

    def choice(self, statements: int) -> None:
        test = self.value(f"UGreaterThan {self.index}, %index : i32")
        self.lines += ["spirv.mlir.selection {", f"spirv.BranchConditional {test}, ^yes, ^no"]
        for label in ("^yes:", "^no:"):
            self.lines.append(label)
            self.nested(statements)
            self.lines.append("spirv.Branch ^end")
        self.lines += ["^end:", "spirv.mlir.merge", "}"]

    def countdown(self, statements: int) -> None:
        one, left = self.value("Constant 1 : i32"), next(self.names)
        self.lines += ["spirv.mlir.loop {", f"spirv.Branch ^test({self.index} : i32)"]
        self.lines.append(f"^test({left}: i32):")
        test = self.value(f"UGreaterThan {left}, {one} : i32")
        self.lines += [f"spirv.BranchConditional {test}, ^work, ^end", "^work:"]
        self.nested(statements)
        self.lines += ["spirv.Branch ^again", "^again:"]
        fewer = self.value(f"ISub {left}, {one} : i32")
        self.lines += [f"spirv.Branch ^test({fewer} : i32)", "^end:", "spirv.mlir.merge", "}"]


def function(name: str, lines: Iterable[str], location: str = "") -> Lines:
    yield f'  spirv.func @{name}(%index: i32) "None" {{'
    yield from (f"    {line}" for line in lines)
    yield "    spirv.Return"
    yield f"  }}{location}"


def module(definitions: Iterable[str], callees: Iterable[str]) -> Lines:
    yield "spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {"
    yield f"  spirv.GlobalVariable @pixels bind(0, 0) : {BUFFER}"
    yield '  spirv.GlobalVariable @thread built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>'
    yield from definitions
    yield '  spirv.func @main() "None" {'
    yield "    %thread = spirv.mlir.addressof @thread : !spirv.ptr<i32, Input>"
    yield '    %index = spirv.Load "Input" %thread : i32'
    yield from (f"    spirv.FunctionCall @{name}(%index) : (i32) -> ()" for name in callees)
    yield "    spirv.Return"
    yield "  }"
    yield '  spirv.EntryPoint "GLCompute" @main, @thread'
    yield '  spirv.ExecutionMode @main "LocalSize", 64, 1, 1'
    yield "}"


def many_functions(size: int) -> Lines:
    def definitions() -> Lines:
        for number in range(size):
            body = Body(number)
            body.straight(25)
            body.choice(8)
            body.countdown(12)
            body.straight(10)
            yield from function(f"filter{number}", body.lines)

    return module(definitions(), (f"filter{number}" for number in range(size)))


def huge_function(size: int) -> Lines:
    body = Body(0)
    body.straight(size)
    return module(function("work", body.lines), ["work"])


def many_blocks(size: int) -> Lines:
    body = Body(0)
    for number in range(size):
        (body.choice if number % 2 else body.countdown)(1)
    return module(function("work", body.lines), ["work"])


def wide_switch(size: int) -> Lines:
    body = Body(0)
    cases = ", ".join(f"{number}: ^case{number}" for number in range(size))
    body.lines += ["spirv.mlir.selection {", f"spirv.Switch %index : i32, [default: ^end, {cases}]"]
    for number in range(size):
        body.lines.append(f"^case{number}:")
        body.nested(2)
        body.lines.append("spirv.Branch ^end")
    body.lines += ["^end:", "spirv.mlir.merge", "}"]
    return module(function("work", body.lines), ["work"])


def many_types(size: int) -> Lines:
    def variables() -> Lines:
        for number in range(size):
            members = (
                f"!spirv.array<{number + 1} x f32>, {VECTOR}, !spirv.array<{size - number} x i32>"
            )
            yield f"%{number} = spirv.Variable : !spirv.ptr<!spirv.struct<({members})>, Function>"

    return module(function("work", variables()), ["work"])


def long_structs(size: int) -> Lines:
    """Nearly all of the text is the members of buffers, each of which has a struct of its own."""
    choices = random.Random(0)

    def buffers() -> Lines:
        for number in range(size):
            types = choices.choices(["f32", "si32", "vector<2xf32>", VECTOR], k=32)
            members = ", ".join(f"{kind} [{16 * place}]" for place, kind in enumerate(types))
            pointer = f"!spirv.ptr<!spirv.struct<Block{number}, ({members}), Block>, Uniform>"
            yield f"  spirv.GlobalVariable @buffer{number} bind(1, {number}) : {pointer}"

    return module(buffers(), [])


def one_name(size: int) -> Lines:
    """In a binary, every function has the same debug name."""
    names = [f"helper{number}" for number in range(size)]
    return module((line for name in names for line in function(name, [], ' loc("helper")')), names)


def many_entries(size: int) -> Lines:
    """Each entry point calls another link of one long chain of functions."""
    yield "spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {"
    yield f"  spirv.GlobalVariable @pixels bind(0, 0) : {BUFFER}"
    for number in range(size):
        call = f"spirv.FunctionCall @link{number - 1}(%index) : (i32) -> ()"
        yield from function(
            f"link{number}",
            [f"%0 = spirv.mlir.addressof @pixels : {BUFFER}", *[call] * (number > 0)],
        )
    for number in range(size):
        yield f'  spirv.func @main{number}() "None" {{'
        yield "    %index = spirv.Constant 0 : i32"
        yield f"    spirv.FunctionCall @link{number}(%index) : (i32) -> ()"
        yield "    spirv.Return"
        yield "  }"
        yield f'  spirv.EntryPoint "GLCompute" @main{number}'
        yield f'  spirv.ExecutionMode @main{number} "LocalSize", 64, 1, 1'
    yield "}"


def huge_constant(size: int) -> Lines:
    numbers = random.Random(0)
    rows = (", ".join(str(numbers.randrange(1 << 20)) for _ in range(250)) for _ in range(size))
    table = f"!spirv.array<{size} x !spirv.array<250 x i32>>"
    lines = [
        f"%table = spirv.Constant dense<[[{'], ['.join(rows)}]]> : tensor<{size}x250xi32> : {table}",
        f"%copy = spirv.Variable init(%table) : !spirv.ptr<{table}, Function>",
    ]
    return module(function("work", lines), ["work"])


# Each with a size at which it is about 3 MB of text, and stays within SPIR-V's limits tenfold.
SHAPES: dict[str, tuple[Callable[[int], Lines], int]] = {
    "many-functions": (many_functions, 220),
    "huge-function": (huge_function, 16000),
    "many-blocks": (many_blocks, 2500),
    "wide-switch": (wide_switch, 1600),
    "many-types": (many_types, 20000),
    "long-structs": (long_structs, 5000),
    "one-name": (one_name, 20000),
    "many-entries": (many_entries, 6000),
    "huge-constant": (huge_constant, 1200),
}


def text_of(shape: str, scale: float) -> str:
    make, size = SHAPES[shape]
    return "\n".join(make(max(1, round(size * scale)))) + "\n"


def many_modules_text(size: int) -> str:
    """Small modules in one file. No one binary can hold them."""
    bodies = [Body(number) for number in range(size)]
    for body in bodies:
        body.straight(6)
        body.choice(2)
    modules = (module(function("work", body.lines), ["work"]) for body in bodies)
    return "".join(f"{line}\n" for lines in modules for line in lines)


def linkable_text(number: int, total: int, functions: int) -> str:
    """One of `total` modules, which calls a function of the next. The first has the entry point."""

    def linkage(index: int, kind: str) -> str:
        value = f'<linkage_name = "part{index}", linkage_type = <{kind}>>'
        return f'"None" attributes {{linkage_attributes = #spirv.linkage_attributes{value}}}'

    following = (number + 1) % total
    lines = list(many_functions(functions))
    lines = lines[:-3] + ["}"] if number else lines
    text = "\n".join(lines).replace("[Shader]", "[Shader, Linkage]")
    if number:
        text = text.replace('@main() "None"', f"@main() {linkage(number, 'Export')}")
    if following:
        declaration = f"  spirv.func @following() {linkage(following, 'Import')}\n"
        text = text.replace("  spirv.func", declaration + "  spirv.func", 1)
        text = text.replace(
            "    %thread =", "    spirv.FunctionCall @following() : () -> ()\n    %thread ="
        )
    return text + "\n"


def opencl_text(kernels: int) -> str:
    return "".join(
        f"""kernel void shade{number}(global float4 *pixels, global const float *weights, int count) {{
    size_t place = get_global_id(0);
    float4 sum = 0;
    for (int tap = 0; tap < count; tap++) {{
        float4 pixel = pixels[place + tap * {number + 1}];
        sum = mad(pixel, weights[tap], sum);
        if (dot(pixel, pixel) > {number}.5f) sum = fmax(sum, sqrt(fabs(pixel)));
    }}
    barrier(CLK_GLOBAL_MEM_FENCE);
    pixels[place] = clamp(sum, 0.0f, 1.0f);
}}
"""
        for number in range(kernels)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("scale", type=float, nargs="?", default=1, help="1 gives about 3 MB")
    options = parser.parse_args()
    print(text_of(options.shape, options.scale), end="")
